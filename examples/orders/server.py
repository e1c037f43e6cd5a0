"""An MCP server for orders, over SQLite. From the top of the repository:

    errcontract generate examples/orders/errors.yaml --out examples/orders/generated
    PYTHONPATH=examples/orders/generated/python python examples/orders/server.py [DATABASE]

It speaks MCP on standard input and output. A new database gets three sample orders.
"""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import MCPServer
from orders_errors import (
    BusinessFailure,
    RefundOverCap,
    UnknownColumn,
    ValidationFailure,
    success,
)
from orders_errors.adapters.mcp import install
from pydantic import Field

CAP_CENTS = 5000
COLUMNS = ("id", "status", "total_cents", "refunded_cents")
SETUP = """
CREATE TABLE IF NOT EXISTS orders (
    id TEXT PRIMARY KEY, customer_id TEXT, status TEXT,
    total_cents INTEGER, refunded_cents INTEGER, frozen INTEGER
);
INSERT OR IGNORE INTO orders VALUES
    ('A-1', 'A', 'shipped', 12000, 0, FALSE),
    ('A-2', 'A', 'open', 2500, 0, FALSE),
    ('B-1', 'B', 'shipped', 4000, 0, TRUE);
"""

database = sys.argv[1] if len(sys.argv) > 1 else "orders.db"
server = MCPServer("orders")
install(server)


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """A busy database is a passing fault, which the adapter retries where that is safe."""
    with closing(sqlite3.connect(database, timeout=0.1)) as connection, connection:
        connection.row_factory = sqlite3.Row
        yield connection


@server.tool()
def search_orders(
    customer_id: str,
    status: Literal["open", "shipped"] | None = None,
    sort_by: Annotated[str, Field(min_length=1)] = "id",
) -> dict[str, Any]:
    """Find a customer's orders."""
    if sort_by not in COLUMNS:
        raise UnknownColumn(column=sort_by, suggestions=get_close_matches(sort_by, COLUMNS))
    with transaction() as connection:
        rows = connection.execute(
            f"SELECT {', '.join(COLUMNS)} FROM orders"
            f" WHERE customer_id = ? AND status = coalesce(?, status) ORDER BY {sort_by}",
            (customer_id, status),
        ).fetchall()
    return success(rows, matches=len(rows))


@server.tool()
def process_refund(order_id: str, amount_cents: Annotated[int, Field(ge=1)]) -> dict[str, Any]:
    """Refund part or all of an order."""
    with transaction() as connection:
        connection.execute("BEGIN IMMEDIATE")
        order = connection.execute("SELECT * FROM orders WHERE id = ?", (order_id,)).fetchone()
        if order is None:
            raise ValidationFailure(f"No order has the id {order_id}", effect="none")
        if order["frozen"]:
            raise PermissionError("frozen account")  # The spec matches it to REFUND_FORBIDDEN.
        refunded = order["refunded_cents"] + amount_cents
        if refunded > CAP_CENTS:
            left = CAP_CENTS - order["refunded_cents"]
            raise RefundOverCap(amount_cents=amount_cents, cap_cents=left, effect="none")
        if refunded > order["total_cents"]:
            raise BusinessFailure("The refunds would pass the order's total", effect="none")
        connection.execute(
            "UPDATE orders SET refunded_cents = ? WHERE id = ?", (refunded, order_id)
        )
    return success({"id": order_id, "refunded_cents": refunded})


if __name__ == "__main__":
    with transaction() as setup:
        setup.executescript(SETUP)
    server.run()
