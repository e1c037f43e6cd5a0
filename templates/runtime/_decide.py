"""The decision on a result."""

from ._contract import CATEGORIES, ERRORS, IDEMPOTENT, ROLES
from ._envelope import UNREADABLE, facts, policy
from ._json import loose
from ._policy import Decision, Row
from ._read import Reading, read


def decide(result: object, *, tool: str | None = None) -> Decision:
    """What to do about a result: its `action`, the `wait_ms` before a retry, and the `reason`.

    The action is "proceed", "retry", "revise", "reroute" or "escalate". Name the `tool` so that
    its guards, and whether it is idempotent, are taken into account.
    """
    reading = read(result)
    if reading.error is None:
        return Decision("proceed", 0, "The call worked.")
    return policy.decide(facts(reading.error), IDEMPOTENT.get(tool or ""), guard_of(reading, tool))


def guard_of(reading: Reading, tool: str | None) -> Row | None:
    """The guard that a failure trips, by any category or code that it claimed or implies."""
    if reading.error is None or not policy.guards:
        return None
    claims = [reading.error, reading._set_aside, reading.error.get(UNREADABLE)]
    claimed = [facts(each) for each in claims if isinstance(each, dict)]
    codes = [each["code"] for each in claimed if isinstance(each.get("code"), str)]
    names = [each.get("category") for each in claimed]
    names += [ERRORS[code]["category"] for code in codes if code in ERRORS]
    categories = [name for name in names if isinstance(name, str)]
    # A category in other capitals reads as unknown, and its name moves to the detail.
    detail = str(reading.error.get(ROLES.get("category_detail", ""), "")).partition(":")[0]
    misspelt = [loose(name.strip()) for name in (*categories, detail) if name not in CATEGORIES]
    categories += [name for name in CATEGORIES if loose(name) in misspelt]
    return policy.guard(tool, categories, codes)
