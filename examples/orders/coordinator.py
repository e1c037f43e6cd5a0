"""A coordinator with three subagents against a flaky local service. It needs no model or key.

errcontract generate examples/orders/errors.yaml --out examples/orders/generated
PYTHONPATH=examples/orders/generated/python python examples/orders/coordinator.py
"""

import asyncio
import json
import logging
import sys
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.request import urlopen

from orders_errors import GuardMemory, ToolFailure, classify, decide, gather, recover

requests: Counter[str] = Counter()


class Service(BaseHTTPRequestHandler):
    """Orders fail once, the second page of shipments always fails, and refunds are refused."""

    def do_GET(self) -> None:
        requests[self.path] += 1
        status, rows = {
            "/orders": (503 if requests[self.path] == 1 else 200, ["A-1", "A-2"]),
            "/shipments/1": (200, ["S-1"]),
            "/shipments/2": (502, []),
            "/returns": (200, []),
            "/refund": (403, []),
        }[self.path]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(rows).encode() if status == 200 else b"")

    def log_message(self, format: str, *args: Any) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Service)


async def fetch(path: str) -> Any:
    url = f"http://127.0.0.1:{server.server_port}{path}"
    with await asyncio.to_thread(urlopen, url, timeout=5) as response:
        return json.load(response)


@recover(idempotent=True)
async def look_up(path: str) -> Any:
    return await fetch(path)


@recover(idempotent=True)
async def list_shipments(pages: int) -> list[str]:
    found: list[str] = []
    for page in range(1, pages + 1):
        try:
            found += await fetch(f"/shipments/{page}")
        except OSError as error:
            raise ToolFailure(classify(error) | {"partial_results": found}) from error
    return found


@recover(tool="process_refund")
async def process_refund(order_id: str) -> Any:
    return await fetch("/refund")


async def main() -> None:
    report = await gather(
        {
            "orders": look_up("/orders"),
            "shipments": list_shipments(2),
            "returns": look_up("/returns"),
        },
        timeout=20,
    )
    print(report)
    print("Shipments found before the gap:", report.gaps["shipments"]["partial_results"])

    memory = GuardMemory()
    for _ in range(2):  # As a model might, ask twice.
        if refusal := memory.check("process_refund"):
            print(refusal["message"])
            continue
        try:
            await process_refund("A-1")
        except ToolFailure as failure:
            memory.record("process_refund", failure)
            print("Refund failed:", decide(failure, tool="process_refund").action)
    print("Refund requests that reached the service:", requests["/refund"])


if __name__ == "__main__":
    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    Thread(target=server.serve_forever, daemon=True).start()
    asyncio.run(main())
