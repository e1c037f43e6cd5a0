"""The exception that goes up when the attempts at a call end."""

import copy
from collections.abc import Callable

from .._base.policy import Decision
from .._envelope.effects import with_warning
from .._envelope.policy import policy
from .._envelope.repair import without_retry
from .._envelope.roles import Envelope, by_role
from .._failures.failure import Origin, ToolFailure
from .._failures.lookup import failure_of
from .history import with_history
from .reporting import report_final
from .scope import Scope
from .setback import Setback, report_of


def give_up(
    setback: Setback, scope: Scope, last_word: Callable[[Envelope], Envelope] | None
) -> ToolFailure:
    """The failure of a call, once reported. It tells every caller what was found out here."""
    envelope = with_history(setback.envelope, scope)
    failure = by_role(envelope)
    # Even a caller that takes an alternative has to know that a write is behind it.
    has_written = scope.has_written() and not setback.idempotent
    not_safe = has_written or policy.must_check_first(failure, setback.idempotent)
    if not_safe:
        envelope = with_warning(envelope)
    elif scope.has_asked and policy.invites_retry(failure):
        envelope = without_retry(envelope)
    if last_word:
        envelope = last_word(envelope)

    effect = failure.get("effect")
    did_some_work = bool(failure.get("partial_results")) and effect != "none"
    scope.may_have_acted = not_safe or effect == "unknown" or did_some_work
    raised = _exception(envelope, setback.exception)
    one_step = setback.one_step or effect == "none"
    raised._origin = Origin(tool=scope.tool, attempts=scope.attempts, one_step=one_step)

    decision = _decision(envelope, setback, scope)
    report_final(report_of(setback, scope, envelope, decision), scope.outer, raised)
    return raised


def _exception(envelope: Envelope, cause: Exception | None) -> ToolFailure:
    """The exception for an envelope. If the cause is of the user's own subclass, so is this."""
    failure = failure_of(envelope)
    if isinstance(cause, type(failure)) and type(cause) is not type(failure):
        failure = copy.copy(cause)
        failure.envelope = envelope
    failure.__cause__ = cause
    return failure


def _decision(envelope: Envelope, setback: Setback, scope: Scope) -> Decision:
    """What the caller should do next."""
    failure = by_role(envelope)
    if not policy.asks_for_revision(failure):
        failure["attempts"] = scope.attempts  # Not every contract has a field for them.
    return policy.decide(failure, setback.idempotent, setback.guard)
