"""What a call adds to its last failure: what was tried, and what earlier attempts achieved."""

from collections.abc import Mapping
from typing import Any

from .._base.json_values import to_json
from .._envelope.policy import policy
from .._envelope.redact import redact
from .._envelope.repair import amended
from .._envelope.roles import FIELDS, Envelope, by_role
from .._tables.contract import ROLES
from .scope import Scope

_NO_QUERY = FIELDS.get(ROLES.get("attempted_query", ""), {}).get("placeholder")


def with_history(envelope: Envelope, call: Scope) -> Envelope:
    """A failure with its call, and the best results and the gravest effect of any attempt."""
    last = by_role(envelope)
    history = [last, *reversed(call.retried)]
    changes: dict[str, Any] = {"attempts": call.attempts or None}
    if policy.asks_for_revision(last):  # Its attempts count revisions, which retries do not spend.
        changes["attempts"] = last.get("attempts", 1)
    if last.get("attempted_query", _NO_QUERY) == _NO_QUERY:
        changes["attempted_query"] = redact(to_json(call.arguments()))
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
