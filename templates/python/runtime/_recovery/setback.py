"""One failed attempt, with all that is known of its effect."""

from typing import NamedTuple

from .._base.policy import Decision
from .._base.rows import Guard
from .._classify.causes import describe
from .._envelope.effects import with_effect_of_code, with_unknown_effect
from .._envelope.policy import policy
from .._envelope.raised import attached_envelope
from .._envelope.rewording import as_reworded
from .._envelope.roles import Envelope, by_role
from .._envelope.tools import possible_names
from .._failures.failure import Origin
from .._results.decide import guard_tripped
from .._results.read import Reading, read
from .checkpoints import with_checkpoint
from .events import Report
from .origins import attempts_behind, causes_within, origin_of, origin_within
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


def setback_of(outcome: Reading | Exception, scope: Scope) -> Setback:
    """The setback for an exception, or for a result that reads as a failure."""
    exception = outcome if isinstance(outcome, Exception) else None
    tool, origin = scope.tool, origin_within(outcome, scope)
    from_within = origin is not None and (scope.is_nameless or not scope.is_of(origin["tool"]))
    idempotent = bool(scope.idempotent) if scope.has_written() else scope.idempotent
    if exception is not None and attached_envelope(exception) is None:
        reading = Reading("error", describe(exception, tool, idempotent, quiet=True))
        one_step = True
    else:
        reading = read(outcome)
        one_step = origin is not None and from_within and _says_too_little(origin, scope)
    assert reading.error is not None
    causes = causes_within(outcome, scope)
    envelope = as_reworded(with_effect_of_code(reading.error, idempotent), causes, idempotent)
    envelope = with_checkpoint(envelope, scope, from_within=from_within)
    # Text that a tool returned may be data, such as a stored envelope taken from a queue.
    may_be_data = reading._in_text and policy.invites_retry(by_role(envelope))
    if scope.has_written() or ((one_step or may_be_data) and not idempotent):
        envelope = with_unknown_effect(envelope, idempotent)
    attempts, guard = attempts_behind(outcome, envelope, scope), guard_tripped(reading, tool)
    return Setback(envelope, guard, exception, idempotent, attempts, one_step)


def report_of(setback: Setback, scope: Scope, envelope: Envelope, decision: Decision) -> Report:
    """The report of a setback, with the exception that the tool's own code raised."""
    exception = None if setback.exception is None else beneath_recover(setback.exception)
    return Report(scope.tool, envelope, decision, exception, scope.arguments)


def beneath_recover(error: Exception) -> Exception:
    """What a function raised before `recover` made a failure of it."""
    while origin_of(error) and isinstance(error.__cause__, Exception):
        error = error.__cause__
    return error


def _says_too_little(origin: Origin, scope: Scope) -> bool:
    """Whether the failure of another tool's call leaves this call's own effect in doubt."""
    under_a_prefix = origin["tool"] in possible_names(scope.tool)
    return origin["one_step"] or (scope.idempotent is False and not under_a_prefix)
