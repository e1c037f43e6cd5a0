"""What the earlier attempts at a call add to its last failure."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._base.rows import RoleValues
from .._envelope.repair import amended
from .._envelope.roles import Envelope, by_role


def with_history(envelope: Envelope, earlier: Sequence[RoleValues]) -> Envelope:
    """A failure with the best partial results and alternatives, and the effect of all attempts."""
    last = by_role(envelope)
    history = [last, *reversed(earlier)]
    changes: dict[str, Any] = {}
    if finished := [each for each in history if "partial_results" in each]:
        best = max(finished, key=lambda each: _amount(each["partial_results"]))
        changes["partial_results"] = best["partial_results"]
        changes["omitted"] = best.get("omitted", last.get("omitted"))
    for each in history:
        if each["category"] == last["category"] and "alternatives" in each:
            changes.setdefault("alternatives", each["alternatives"])
    effects = {each.get("effect") for each in history}
    if "unknown" in effects:
        changes["effect"] = "unknown"
    elif None in effects:
        changes["effect"] = None
    return amended(envelope, **changes)


def _amount(value: Any) -> int:
    """How much a partial result holds."""
    if isinstance(value, Mapping):
        return sum(map(_amount, value.values()))
    return len(value) if isinstance(value, list) else 1
