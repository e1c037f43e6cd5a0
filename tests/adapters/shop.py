"""Tools that any SDK can take, and calls to them."""

from collections import Counter

from pydantic import BaseModel

REFUND = ("process_refund", {"order_id": "A1", "amount_cents": 5})
SEARCH = ("search_orders", {"customer_id": "C1"})
CAP = {"isError": True, "errorCategory": "business", "isRetryable": False, "message": "cap"}


class Data(BaseModel):
    data: int


class Shop:
    """Two tools that count their runs, and raise or return what they are told to, in turn."""

    def __init__(self, *outcomes):
        self.runs = Counter()
        remaining = list(outcomes)

        def act(name):
            self.runs[name] += 1
            outcome = remaining.pop(0) if len(remaining) > 1 else remaining[0]
            if isinstance(outcome, Exception):
                raise outcome
            return outcome() if callable(outcome) else outcome

        def process_refund(order_id: str, amount_cents: int):
            """Refund an order."""
            return act("process_refund")

        def search_orders(customer_id: str):
            """Find orders."""
            return act("search_orders")

        self.tools = [process_refund, search_orders]


def named(function, name):
    """The same tool under another name."""
    function.__name__ = name
    return function


def mcp_server(tools, *hints):
    """A FastMCP server that is not on the contract, with each tool's hints."""
    from fastmcp import FastMCP

    server = FastMCP("shop")
    for tool, each in zip(tools, hints, strict=True):
        server.tool(tool, annotations=each)
    return server
