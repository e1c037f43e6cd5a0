"""The contracts that scenarios run under. Each is the orders example, or a variation of it."""

from support import ORDERS, spec_data

ATTEMPTS = 3
PAUSE_MS = 60_000
MAX_IN_A_ROW = 20


def orders():
    return spec_data(ORDERS)


def strict():
    """Uses every key that bears on repeats."""
    spec = orders()
    spec["policy"]["undeclared"] = "unsafe"
    spec["tools"]["process_refund"] |= {"aliases": ["refund"], "check_with": ["search_orders"]}
    keyed = {"type": "object", "properties": {"key": {"type": "string"}}}
    spec["tools"] |= {
        "mail.send": {"description": "Send a mail.", "idempotent": False, "input": keyed},
        "book": {"description": "Book a van.", "idempotency_key": "key", "input": keyed},
    }
    return spec


def no_effect():
    """Has no field in which to say that a call may have taken effect."""
    spec = orders()
    del spec["envelope"]["fields"]["effect"]
    return spec


CONTRACTS = {each.__name__: each for each in (orders, strict, no_effect)}
