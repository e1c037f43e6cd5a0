"""Tells when a call fails of an inner call's failure, however that was handed on.

The exception that an inner call raises has its origin on it. An envelope that is taken out of that
exception, a gap or a tool result has not, so it is known by what it says.
"""

from collections.abc import Mapping
from typing import Any

from .._envelope.raised import attached_envelope
from .._envelope.rewording import causes_of
from .._envelope.roles import Envelope, by_role, unchecked_by_role
from .._failures.failure import Origin, ToolFailure
from .._results.read import Reading
from .scope import Scope


def origin_of(error: object) -> Origin | None:
    """The call that a failure was raised for, by this copy of the package or any other."""
    origin: Origin | None = getattr(error, "_origin", None)
    return origin


def tell_outer(scope: Scope, envelope: Envelope, origin: Origin) -> None:
    """Tells the call around a call or a branch that it has failed."""
    if scope.outer is None:
        return
    failures, kind = scope.outer.inner_failures, _kind_of(envelope)
    alike = failures.get(kind, origin)
    failures[kind] = Origin(
        tool=origin["tool"] if origin["tool"] == alike["tool"] else None,
        attempts=max(origin["attempts"], alike["attempts"]),
        one_step=origin["one_step"] or alike["one_step"],
    )


def origin_within(outcome: Reading | BaseException, scope: Scope) -> Origin | None:
    """The inner call or branch whose failure an attempt has raised or returned as its own."""
    if isinstance(outcome, Reading):
        return _origin_of_alike(outcome.error, scope)
    if type(outcome) is ToolFailure and origin_of(outcome) is None:
        return _origin_of_alike(outcome.envelope, scope)
    return origin_of(outcome)


def causes_within(outcome: Reading | BaseException, scope: Scope) -> list[BaseException]:
    """An exception's causes, and the failure of an inner call that it was raised in answer to."""
    causes = causes_of(outcome)
    handled = outcome.__context__ if isinstance(outcome, BaseException) else None
    if handled is not None and _origin_of_alike(attached_envelope(handled), scope):
        causes.append(handled)
    return causes


def attempts_behind(outcome: Reading | BaseException, envelope: Envelope, scope: Scope) -> int:
    """The attempts that a failure stands for. Its envelope may have no field that says."""
    origins = (origin_within(each, scope) for each in (outcome, *causes_within(outcome, scope)))
    spent = (each["attempts"] for each in origins if each)
    return max([int(by_role(envelope).get("attempts", 1)), *spent])


def _origin_of_alike(envelope: Mapping[str, Any] | None, scope: Scope) -> Origin | None:
    return None if envelope is None else scope.inner_failures.get(_kind_of(envelope))


def _kind_of(envelope: Mapping[str, Any]) -> str:
    """What stays the same of a failure when it is redacted and cut to size."""
    failure = unchecked_by_role(envelope)
    return repr((failure.get("category"), failure.get("code"), failure.get("effect")))
