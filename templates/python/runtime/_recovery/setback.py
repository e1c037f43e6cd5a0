"""One failed attempt, with all that is known of its effect, and the exception that goes up."""

import copy
from typing import NamedTuple

from .._base.rows import Guard
from .._classify.causes import describe
from .._envelope.effects import with_unknown_effect
from .._envelope.policy import policy
from .._envelope.raised import attached_envelope
from .._envelope.rewording import as_reworded, causes_of
from .._envelope.roles import Envelope, by_role
from .._envelope.tools import declared_name
from .._failures.failure import Origin, ToolFailure
from .._failures.lookup import failure_of
from .._results.decide import guard_tripped
from .._results.read import Reading, read
from .scope import Scope


class Setback(NamedTuple):
    """A failed attempt. `exception` is None if the failure was returned."""

    envelope: Envelope
    guard: Guard | None
    exception: Exception | None
    idempotent: bool | None
    """As declared, but False for a call that declares nothing and was seen to write."""
    attempts: int
    """More than one if a call within the attempt was retried."""
    one_step: bool
    """Whether it shows only the step that failed, and not what the attempt did before that."""


def origin_of(error: object) -> Origin | None:
    """The call that a failure was raised for, by this copy of the package or any other."""
    origin: Origin | None = getattr(error, "_origin", None)
    return origin


def setback_of(outcome: Reading | Exception, tool: str | None, scope: Scope) -> Setback:
    """The setback for an exception, or for a result that reads as a failure."""
    exception = outcome if isinstance(outcome, Exception) else None
    idempotent = bool(scope.idempotent) if scope.has_written() else scope.idempotent
    if exception is not None and attached_envelope(exception) is None:
        reading, one_step = Reading("error", describe(exception, tool, idempotent)), True
    else:
        reading, one_step = read(outcome), _is_of_another_step(exception, tool)
    assert reading.error is not None
    causes = _causes(exception, scope)
    envelope = as_reworded(reading.error, causes, idempotent)
    # Text that a tool returned may be data, such as a stored envelope taken from a queue.
    may_be_data = reading._in_text and policy.invites_retry(by_role(envelope))
    if scope.has_written() or ((one_step or may_be_data) and not idempotent):
        envelope = with_unknown_effect(envelope, idempotent)
    origins = filter(None, map(origin_of, (exception, *causes)))
    attempts = max([by_role(envelope).get("attempts", 1), *(each["attempts"] for each in origins)])
    guard = guard_tripped(reading, tool)
    return Setback(envelope, guard, exception, idempotent, int(attempts), one_step)


def failure_for(envelope: Envelope, cause: Exception | None, origin: Origin) -> ToolFailure:
    """The exception for an envelope. If the cause is of the user's own subclass, so is this."""
    failure = failure_of(envelope)
    if isinstance(cause, type(failure)) and type(cause) is not type(failure):
        failure = copy.copy(cause)
        failure.envelope = envelope
    failure.__cause__, failure._origin = cause, origin
    return failure


def _is_of_another_step(exception: Exception | None, tool: str | None) -> bool:
    """Whether a failure comes from a call of another tool, and says nothing of this one's work."""
    origin = origin_of(exception)
    if origin is None or not origin["one_step"]:
        return False
    return (declared_name(origin["tool"]) or origin["tool"]) != (declared_name(tool) or tool)


def _causes(exception: Exception | None, scope: Scope) -> list[BaseException]:
    """An exception's causes, and the failure of an inner call that it was raised in answer to."""
    causes, inner = causes_of(exception), scope.inner_failure
    if exception is not None and inner is not None and exception.__context__ is inner:
        causes.append(inner)
    return causes
