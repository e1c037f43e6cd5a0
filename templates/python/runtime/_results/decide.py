"""The decision on a result."""

from .._base.policy import Decision
from .._base.rows import Guard
from .._envelope.effects import with_effect_of_code
from .._envelope.guards import guard_for
from .._envelope.policy import policy
from .._envelope.rewording import as_reworded, causes_of
from .._envelope.roles import by_role
from .._envelope.tools import idempotence
from .._tables.decisions import REASONS
from .read import Reading, read_for


def decide(result: object, *, tool: str | None = None, arguments: object = None) -> Decision:
    """What to do about a result: its `action`, the `wait_ms` before a retry, and the `reason`.

    The action is "proceed", "retry", "revise", "reroute" or "escalate". Name the `tool` so that
    its guards, and whether it is idempotent, are taken into account. Give the call's `arguments`
    by name if the tool has an idempotency key.
    """
    idempotent = idempotence(tool, arguments)
    reading = read_for(result, tool, idempotent)
    if reading.error is None:
        return Decision("proceed", 0, REASONS["worked"])
    envelope = with_effect_of_code(reading.error, idempotent)
    failure = by_role(as_reworded(envelope, causes_of(result), idempotent))
    return policy.decide(failure, idempotent, guard_tripped(reading, tool))


def guard_tripped(reading: Reading, tool: str | None) -> Guard | None:
    """The guard that a result trips, if it is a failure that trips one."""
    return None if reading.error is None else guard_for(reading.error, tool, reading._set_aside)
