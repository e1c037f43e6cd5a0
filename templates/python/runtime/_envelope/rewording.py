"""What a failure keeps of those that it was raised from."""

from collections.abc import Iterable

from .._tables.decisions import CHECK_FIRST
from .effects import states_its_effect, with_unknown_effect, with_warning
from .policy import policy
from .raised import attached_envelope
from .repair import amended, repair
from .roles import Envelope, by_role

_MAX_CAUSES = 50


def causes_of(error: object) -> list[BaseException]:
    """The exceptions that one was raised from, or holds as a group, nearest first."""
    causes: list[BaseException] = []
    waiting = [error] if isinstance(error, BaseException) else []
    while waiting and len(causes) < _MAX_CAUSES:
        each = waiting.pop(0)
        behind = list(each.exceptions) if isinstance(each, BaseExceptionGroup) else []
        if each.__cause__ is not None:
            behind.append(each.__cause__)
        causes += behind
        waiting += behind
    return causes


def as_reworded(
    envelope: Envelope, causes: Iterable[BaseException], idempotent: bool | None
) -> Envelope:
    """A failure with the attempts that its causes spent, and any doubt about their effect."""
    for cause in causes:
        if (attached := attached_envelope(cause)) is None:
            continue
        own, earlier = by_role(envelope), by_role(repair(attached).envelope)
        spent = earlier.get("attempts", 1)
        if not policy.asks_for_revision(own) and spent > own.get("attempts", 1):
            envelope = amended(envelope, attempts=spent)
        was_warned = CHECK_FIRST in earlier.get("message", "")
        if (was_warned or earlier.get("effect") == "unknown") and not states_its_effect(own):
            envelope = with_unknown_effect(envelope, idempotent)
            if was_warned and not idempotent:
                envelope = with_warning(envelope)
    return envelope
