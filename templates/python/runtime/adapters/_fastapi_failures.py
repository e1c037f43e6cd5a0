"""What an exception in a service means to its client."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from .._base.json_values import as_text, to_json
from .._classify.bodies import Body
from .._classify.diagnosis import Diagnosis, envelope_of
from .._classify.http import diagnose_http
from .._envelope.effects import with_unknown_effect, with_warning
from .._envelope.raised import attached_envelope
from .._envelope.redact import redact
from .._envelope.repair import amended
from .._envelope.rewording import causes_of
from .._envelope.roles import Envelope, by_role
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._recovery.setback import beneath_recover
from .._tables.contract import CATEGORIES, CATEGORY_OF_KIND, ERRORS
from .._tables.decisions import CHECK_FIRST
from ._sdk_failures import bad_input, raised_by

_CRASHED = "The service failed unexpectedly. See its log."
_UNAVAILABLE = "The service met a passing fault. See its log."


def as_raised(error: Exception) -> Exception:
    """The exception that the app's own code raised, before `recover` or a task group took it."""
    error = beneath_recover(error)
    while isinstance(error, ExceptionGroup) and len(error.exceptions) == 1:
        error = beneath_recover(error.exceptions[0])
    return error


def of_http_exception(error: HTTPException) -> ToolFailure:
    """The failure that a status stands for, or the one that the exception has as its `detail`."""
    detail: Any = error.detail
    if isinstance(detail, ToolFailure):
        detail = detail.envelope
    found = diagnose_http(error.status_code, error.headers, Body({"detail": detail}))
    message = as_text(redact(to_json(detail))) or found.detail
    failure = failure_of(envelope_of(found._replace(message=message), None))
    failure.__cause__ = error
    return failure


def of_invalid_request(error: RequestValidationError) -> ToolFailure:
    """A failure that names each value to correct. The values themselves are left out."""
    problems = [each for each in error.errors() if isinstance(each, Mapping)]
    said = "; ".join(map(_described, problems))
    # A validator of the app's own may quote a value in its message.
    given = [
        {str(each["loc"][-1]): each["input"]}
        for each in problems
        if each.get("loc") and isinstance(each.get("input"), str)
    ]
    said = redact({"given": to_json([error.body, given]), "text": said})["text"]
    effect = "none" if raised_by("fastapi", error) else None
    return bad_input(f"The request is not valid. {said}".strip(), effect)


def is_crash(raised: Exception) -> bool:
    """Whether an exception was not raised as an answer, so that its text is not for the client."""
    if isinstance(raised, ExceptionGroup):
        return any(is_crash(as_raised(each)) for each in raised.exceptions)
    is_fastapis = isinstance(raised, HTTPException | RequestValidationError)
    return not is_fastapis and attached_envelope(raised) is None


def without_crash_text(envelope: Envelope, crash: Exception) -> Envelope:
    """A crash as the client may see it: the server's fault, unless the spec gives it a code.

    The classifier would call a file that the server cannot open a fault of the caller's.
    """
    found = by_role(envelope)
    code = found.get("code")
    has_own_code = code in ERRORS and code != CATEGORIES[found["category"]]["code"]
    # The message for a group also quotes its other members.
    is_group = any(isinstance(each, ExceptionGroup) for each in (crash, *causes_of(crash)))
    if has_own_code and not is_group:
        return with_unknown_effect(envelope)
    diagnosis = Diagnosis("other", _CRASHED, "Internal error", effect="unknown")
    if found["category"] == CATEGORY_OF_KIND["transient"] != CATEGORY_OF_KIND["other"]:
        diagnosis = diagnosis._replace(
            kind="transient",
            message=_UNAVAILABLE,
            retryable=found.get("retryable"),
            wait_ms=found.get("retry_after_ms"),
        )
    kept = {role: found.get(role) for role in ("attempts", "partial_results")}
    plain = amended(envelope_of(diagnosis, None), **kept)
    return with_warning(plain) if CHECK_FIRST in found.get("message", "") else plain


def _described(problem: Mapping[str, Any]) -> str:
    place, text = ".".join(map(str, problem.get("loc", ()))), problem.get("msg", "Invalid")
    if problem.get("type") == "json_invalid":  # Its place ends in a position, and no key.
        place, _, position = place.rpartition(".")
        text = f"{text} at character {position}" if place else text
    return f"{place}: {text}" if place else text
