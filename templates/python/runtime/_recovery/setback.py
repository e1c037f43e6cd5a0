"""One failed attempt, however it failed, and the exception that goes up for it."""

import copy
from typing import NamedTuple

from .._base.rows import Guard
from .._classify.causes import describe
from .._envelope.raised import attached_envelope
from .._envelope.roles import Envelope, by_role
from .._failures.failure import Origin, ToolFailure
from .._failures.lookup import failure_of
from .._results.decide import guard_tripped
from .._results.read import Reading, read


class Setback(NamedTuple):
    """A failed attempt. `exception` is None if the failure was returned."""

    envelope: Envelope
    guard: Guard | None
    exception: Exception | None
    attempts: int
    """More than one if a call within the attempt was retried."""
    one_step: bool
    """Whether it shows only the step that failed, and not what the attempt did before that."""


def origin_of(error: object) -> Origin | None:
    """The call that a failure was raised for, by this copy of the package or any other."""
    origin: Origin | None = getattr(error, "_origin", None)
    return origin


def setback_of(outcome: Reading | Exception, tool: str | None, idempotent: bool | None) -> Setback:
    """The setback for an exception, or for a result that reads as a failure."""
    exception = outcome if isinstance(outcome, Exception) else None
    origin = origin_of(exception)
    if exception is not None and attached_envelope(exception) is None:
        reading, one_step = Reading("error", describe(exception, tool, bool(idempotent))), True
    else:
        reading = read(outcome)
        one_step = origin is not None and origin["one_step"] and origin["tool"] != tool
    assert reading.error is not None
    attempts = by_role(reading.error).get("attempts", origin["attempts"] if origin else 1)
    return Setback(reading.error, guard_tripped(reading, tool), exception, int(attempts), one_step)


def failure_for(envelope: Envelope, cause: Exception | None, origin: Origin) -> ToolFailure:
    """The exception for an envelope. If the cause is of the user's own subclass, so is this."""
    failure = failure_of(envelope)
    if isinstance(cause, type(failure)) and type(cause) is not type(failure):
        failure = copy.copy(cause)
        failure.envelope = envelope
    failure.__cause__, failure._origin = cause, origin
    return failure
