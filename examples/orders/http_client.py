"""Calls the MCP tools of `http_tools.py`, which call the service of `http_service.py`.

It starts both, and needs no model or key. From the top of the repository:

    errcontract generate examples/orders/errors.yaml --out examples/orders/generated \
        --target fastapi --target mcp
    PYTHONPATH=examples/orders/generated/python python examples/orders/http_client.py
"""

import asyncio
import logging
import os
import socket
import sys
from pathlib import Path
from threading import Thread

import uvicorn
from mcp import Client, StdioServerParameters
from orders_errors import RefundOverCap, ToolFailure, decide
from orders_errors.adapters.mcp import call_tool

from http_service import app


def start_service() -> str:
    """Serves the app on a free port until this program ends, and gives its URL."""
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    Thread(target=server.run, args=[[listener]], daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


async def main() -> None:
    tools = StdioServerParameters(
        command=sys.executable,
        args=[str(Path(__file__).with_name("http_tools.py")), start_service()],
        env={"PYTHONPATH": os.environ.get("PYTHONPATH", "")},
    )
    async with Client(tools) as client:
        try:
            await call_tool(client, "process_refund", {"order_id": "A-1", "amount_cents": 9000})
        except RefundOverCap as over:
            print("Over the cap of", over.details["cap_cents"], "cents")

        for _ in range(2):  # The answer is lost. As a model might, ask again.
            try:
                await call_tool(client, "process_refund", {"order_id": "A-2", "amount_cents": 700})
            except ToolFailure as failure:
                action = decide(failure, tool="process_refund").action
                print(f"{action}: {failure.envelope['message']}")

        found = await call_tool(client, "search_orders", {"customer_id": "A"})
        for order in found.structured_content["data"]:
            print("Refunds of", order["id"], order["refunds"])


if __name__ == "__main__":
    logging.getLogger("orders_errors").setLevel(logging.CRITICAL)  # The failures are printed.
    asyncio.run(main())
