"""The Python twin of node/server.ts. Its argument is the folder that holds the package."""

import logging
import sys

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

sys.path.insert(0, sys.argv[1])
import orders_errors as errors
from orders_errors.adapters.mcp import install

server = MCPServer("orders")
install(server)
limits = [1, 2]


class Refund(BaseModel):
    refunded: int


def over_cap(cents):
    return errors.RefundOverCap(
        amount_cents=cents, cap_cents=500, card_holder="FAKE NAME", partial_results=["😀"]
    )


@server.tool()
def process_refund(amount_cents: int) -> Refund:
    if amount_cents > 500:
        raise over_cap(amount_cents)
    return Refund(refunded=amount_cents)


@server.tool()
def search_orders() -> list[str]:
    if limits and limits.pop():
        limited()
    return []


@server.tool()
def limited():
    raise errors.RateLimited(service="stock")


@server.tool()
def returned():
    return over_cap(900).envelope


@server.tool()
def crash():
    raise RuntimeError("FAKE123")


logging.disable()
with errors.no_waiting():
    server.run()
