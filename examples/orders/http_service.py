"""The orders service over HTTP. `http_tools.py` calls it, and `http_client.py` runs both."""

import time
from typing import Annotated, Any

from fastapi import Body, FastAPI, HTTPException
from orders_errors import RefundOverCap
from orders_errors.adapters.fastapi import install, responses

CAP_CENTS = 5000
SLOW_ORDER = "A-2"

refunds: dict[str, list[int]] = {"A-1": [], "A-2": []}
app = FastAPI(title="Orders")
install(app)


@app.get("/orders")
def search_orders(customer_id: str) -> list[dict[str, Any]]:
    """Find a customer's orders."""
    found = (each for each in refunds if each.startswith(f"{customer_id}-"))
    return [{"id": each, "refunds": refunds[each]} for each in found]


@app.post("/refunds", responses=responses("REFUND_OVER_CAP"))
def process_refund(
    order_id: Annotated[str, Body()], amount_cents: Annotated[int, Body(ge=1)]
) -> dict[str, Any]:
    """Refund part or all of an order."""
    if order_id not in refunds:
        raise HTTPException(404, f"No order has the id {order_id}")
    left = CAP_CENTS - sum(refunds[order_id])
    if amount_cents > left:
        raise RefundOverCap(amount_cents=amount_cents, cap_cents=left, effect="none")
    refunds[order_id].append(amount_cents)
    if order_id == SLOW_ORDER:
        time.sleep(2.5)  # The refund is made, but the tool has stopped waiting for the answer.
    return {"id": order_id, "refunds": refunds[order_id]}
