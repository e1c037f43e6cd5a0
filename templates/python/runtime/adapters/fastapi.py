"""Puts a FastAPI service on the contract: each failure is a problem document with its envelope."""

from ._sdk_versions import too_old

if _problem := too_old("fastapi"):
    raise ImportError(_problem)

from typing import Any
from weakref import WeakSet

from fastapi import FastAPI, exception_handlers
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from .._failures.failure import ToolFailure
from ._fastapi_document import by_status, correct_validation_responses
from ._fastapi_middleware import Failures, handle
from ._fastapi_tables import VARIANTS

__all__ = ["install", "responses"]

# Each handler that ours takes the place of. One that the app has set for itself stays.
_DEFAULT_HANDLERS = {
    ToolFailure: None,
    HTTPException: exception_handlers.http_exception_handler,
    RequestValidationError: exception_handlers.request_validation_exception_handler,
}

_installed: WeakSet[FastAPI] = WeakSet()


def install(app: FastAPI) -> None:
    """Answers raised failures, invalid requests, `HTTPException` and crashes as `to_http` does.

    Routes and middleware may be added before or after. No request is ever retried.
    """
    if not isinstance(app, FastAPI):
        raise TypeError(f"install() takes a FastAPI app, not {type(app)}")
    if app in _installed:
        return
    if app.middleware_stack is not None:
        raise RuntimeError("install() must be called before the app has started")
    _installed.add(app)
    for kind, default in _DEFAULT_HANDLERS.items():
        if app.exception_handlers.get(kind) is default:
            app.add_exception_handler(kind, handle)
    build, describe = app.build_middleware_stack, app.openapi

    def build_with_ours_outermost() -> ASGIApp:
        own = app.user_middleware
        app.user_middleware = [Middleware(Failures, service=app), *own]
        try:
            return build()
        finally:
            app.user_middleware = own

    def describe_truly() -> dict[str, Any]:
        document = describe()
        if app.exception_handlers.get(RequestValidationError) is handle:
            correct_validation_responses(document)
        return document

    app.build_middleware_stack = build_with_ours_outermost  # type: ignore[method-assign]
    app.openapi = describe_truly  # type: ignore[method-assign]


def responses(*codes: str) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses=`, so that its OpenAPI document lists some codes.

    @app.post("/refunds", responses=responses("REFUND_OVER_CAP", "RATE_LIMITED"))
    """
    for code in codes:
        if not isinstance(code, str) or code not in VARIANTS:
            raise ValueError(f"the spec has no code {code!r}")
    return by_status([VARIANTS[code] for code in dict.fromkeys(codes)])
