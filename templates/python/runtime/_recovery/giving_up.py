"""The exception that goes up when the attempts at a call end."""

import copy
from collections.abc import Callable

from .._base.policy import Decision
from .._base.rows import RoleValues
from .._envelope.effects import may_have_taken_effect, with_warning
from .._envelope.policy import policy
from .._envelope.repair import without_retry
from .._envelope.roles import Envelope, by_role
from .._failures.failure import Origin, ToolFailure
from .._failures.lookup import failure_of
from .history import with_history
from .origins import tell_outer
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
    elif policy.invites_retry(failure) and scope.is_used_up():
        envelope = without_retry(envelope)
    if last_word:
        envelope = last_word(envelope)

    scope.may_have_acted = not_safe or _shows_an_effect(failure, setback, scope)
    raised = _exception(envelope, setback.exception)
    one_step = setback.one_step or failure.get("effect") == "none"
    raised._origin = Origin(tool=scope.tool, attempts=scope.attempts, one_step=one_step)
    tell_outer(scope, envelope, raised._origin)

    decision = _decision(envelope, setback, scope)
    report_final(report_of(setback, scope, envelope, decision), scope.outer, raised)
    return raised


def _shows_an_effect(failure: RoleValues, setback: Setback, scope: Scope) -> bool:
    """Whether a write that failed may have been done. Its key is no help to a call around it."""
    if failure.get("partial_results") and failure.get("effect") != "none":
        return True
    attempts = (failure, *scope.retried)
    return setback.one_step or any(may_have_taken_effect(each, False) for each in attempts)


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
