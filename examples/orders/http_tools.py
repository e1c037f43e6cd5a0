"""An MCP server on standard input and output. Its tools call the service whose URL it is given."""

import sys
from typing import Any

import httpx
from mcp.server.mcpserver import MCPServer
from orders_errors import GuardMemory, ToolFailure, from_response, success
from orders_errors.adapters.mcp import install

service = httpx.AsyncClient(base_url=sys.argv[1], timeout=2, trust_env=False)
server = MCPServer("orders", log_level="CRITICAL")
install(server, memory=GuardMemory())


def data_of(response: httpx.Response) -> dict[str, Any]:
    """The service's answer. Its failure goes on with the same code and details."""
    if envelope := from_response(response):
        raise ToolFailure(envelope)
    return success(response.json())


@server.tool()
async def search_orders(customer_id: str) -> dict[str, Any]:
    """Find a customer's orders."""
    return data_of(await service.get("/orders", params={"customer_id": customer_id}))


@server.tool()
async def process_refund(order_id: str, amount_cents: int) -> dict[str, Any]:
    """Refund part or all of an order."""
    refund = {"order_id": order_id, "amount_cents": amount_cents}
    return data_of(await service.post("/refunds", json=refund))


if __name__ == "__main__":
    server.run()
