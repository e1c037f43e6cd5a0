"""One request to a service: what it may have done, and the answer to its failure."""

import math
import re

from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from .._base.json_values import loose
from .._envelope.effects import with_unknown_effect, with_warning
from .._envelope.policy import policy
from .._envelope.problem import status_of, with_status
from .._envelope.roles import Envelope, by_role
from .._envelope.tools import idempotence, key_argument, possible_names
from .._failures.lookup import failure_of
from .._recovery.reporting import report_final, take_over
from .._recovery.scope import Scope
from .._recovery.setback import Setback, report_of, setback_of
from .._results.http import response_for
from . import _fastapi_failures as failures
from ._fastapi_tables import BAD_REQUEST, IDEMPOTENCY_HEADERS, IDEMPOTENT_METHODS

# These describe the body, which is ours.
_BODY_HEADERS = ("content-type", "content-length", "content-encoding", "transfer-encoding")


def tool_of(route: object) -> str | None:
    """The name by which the spec, the log and `inject` know a route."""
    return getattr(route, "operation_id", None) or getattr(route, "name", None)


class Exchange:
    """The calls that a route makes under `recover` count as the work of its `call`."""

    def __init__(self) -> None:
        self.call = Scope(None, lambda: None)
        self.call.deadline = math.inf  # It is never repeated, so each call within has its own.

    def fail(self, request: Request, error: Exception) -> Response:
        """Reports a failure, and gives the response for it."""
        self._identify(request)
        raised = failures.as_raised(error)
        meant, status, own_headers = error, None, {}
        if isinstance(raised, HTTPException):
            meant, status = failures.of_http_exception(raised), raised.status_code
            own_headers = dict(raised.headers or {})
        elif isinstance(raised, RequestValidationError):
            meant, status = failures.of_invalid_request(raised), BAD_REQUEST["status"]
        take_over(self.call, error)
        setback = setback_of(meant, self.call)
        envelope = _as_sent(setback, raised, request, status)
        if self.call.has_written() and not setback.idempotent:
            envelope = with_warning(envelope)
        response = _response(envelope, status or status_of(envelope), own_headers)

        decision = policy.decide(by_role(envelope), setback.idempotent, setback.guard)
        report = report_of(setback, self.call, envelope, decision)
        if isinstance(raised, HTTPException):
            report = report._replace(exception=raised)
        # An app may raise one instance again and again, and each time is a failure of its own.
        reported = failure_of(envelope)
        reported.__cause__ = error
        report_final(report, None, reported)
        return response

    def _identify(self, request: Request) -> None:
        """Names the call, as routing has only now settled which it is."""
        route = request.scope.get("route")
        if isinstance(route, APIRoute):
            self.call.tool = tool_of(route)
        tool = self.call.tool
        # Only the client knows whether it sent a tool's key, which may be anywhere in the request.
        if possible_names(tool) and key_argument(tool) is None:
            self.call.idempotent = idempotence(tool)


def _as_sent(setback: Setback, raised: Exception, request: Request, status: int | None) -> Envelope:
    """The failure, in a form that no client repeats if that could repeat a side effect."""
    envelope, idempotent = setback.envelope, setback.idempotent
    may_write = not idempotent and request.method not in IDEMPOTENT_METHODS
    if failures.is_crash(raised):
        envelope = failures.without_crash_text(envelope, raised)
        if may_write and not _has_key(request):
            idempotent = False
    elif may_write and "effect" not in by_role(envelope) and (status or status_of(envelope)) >= 500:
        envelope = with_unknown_effect(envelope)  # As a client would take a bare 5xx.
    failure = by_role(envelope)
    in_doubt = idempotent is False and failure.get("effect") == "unknown"
    return (
        with_warning(envelope) if in_doubt and policy.must_check_first(failure, False) else envelope
    )


def _has_key(request: Request) -> bool:
    """Whether the client may have made a repeat safe. It is then left to judge that itself."""
    in_spec = key_argument(tool_of(request.scope.get("route"))) is not None
    return in_spec or any(re.fullmatch(IDEMPOTENCY_HEADERS, loose(key)) for key in request.headers)


def _response(envelope: Envelope, status: int, own_headers: dict[str, str]) -> Response:
    _, ours, body = response_for(with_status(envelope, status), status)
    headers = {name.lower(): value for name, value in ours.items()}
    for name, value in own_headers.items():
        if name.lower() not in _BODY_HEADERS:
            headers[name.lower()] = value
    return Response(body, status, headers)
