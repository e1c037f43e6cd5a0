"""Recognises one exception of a well-known library, without importing that library."""

import errno
import io
import re
from collections.abc import Callable
from typing import Any

from . import _rules as rules
from ._http import http_sign
from ._signs import Sign

_MAX_BODY_BYTES = 1_000_000
_RETRY_INFO = rb"google\.rpc\.RetryInfo\x12.\x0a.(?:\x08([\x80-\xff]*.))?(?:\x10([\x80-\xff]*.))?"


def class_names(error: BaseException) -> list[str]:
    """Each of an exception's classes as `package.Class`, its own first."""
    packages = (str(kind.__module__).partition(".")[0] for kind in type(error).__mro__)
    names = zip(packages, type(error).__mro__, strict=True)
    return [f"{rules.PACKAGE_ALIASES.get(top, top)}.{kind.__name__}" for top, kind in names]


def sign_of(error: BaseException) -> Sign | None:
    """What an exception says about its failure, its causes aside. None if it is not known."""
    names = class_names(error)
    for recognise in _RECOGNISERS:
        try:
            sign = recognise(error, names)
        except Exception:  # It only looked like one of that library's.
            continue
        if sign is not None:
            return sign
    return None


def _sign(error: BaseException, verdict: str | None, text: str | None = None) -> Sign:
    """A sign with an exception's first line. Later lines are where databases print rows."""
    name = type(error).__name__
    line = (str(error) if text is None else text).strip().partition("\n")[0]
    return Sign(verdict or "other", f"{name}: {line}" if line else name, name)


def _response(error: Any, names: list[str]) -> Sign | None:
    response = getattr(error, "response", None) if "urllib.HTTPError" not in names else None
    if "botocore.ClientError" in names:
        meta = error.response.get("ResponseMetadata", {})
        status, headers = meta.get("HTTPStatusCode", 400), meta.get("HTTPHeaders")
        return http_sign(status, headers, error.response.get("Error"))
    if "urllib.HTTPError" in names:
        try:
            body = error.read(_MAX_BODY_BYTES)
        except Exception:
            body = b""
        error.read = io.BytesIO(body).read  # Whoever reads next still gets it.
        return http_sign(error.code, error.headers, body)
    if "aiohttp.ClientResponseError" in names:
        return http_sign(error.status, error.headers, error.message)
    source: Any = response if hasattr(response, "status_code") else error
    if not isinstance(getattr(source, "status_code", None), int):
        return None
    # Only a body that is already in memory: reading one now could block for ever.
    held = (getattr(source, name, None) for name in ("_content", "body", "detail"))
    body = next(filter(None, held), None) or vars(source).get("text")
    return http_sign(source.status_code, getattr(source, "headers", None), body)


def _grpc(error: Any, names: list[str]) -> Sign | None:
    if "grpc.RpcError" not in names:
        return None
    name, wait_ms, refused = error.code().name, None, False
    for key, value in getattr(error, "trailing_metadata", tuple)() or ():
        if key == "grpc-retry-pushback-ms":
            wait_ms, refused = (int(value), False) if value.isdigit() else (None, True)
        elif key == "grpc-status-details-bin" and (
            found := re.search(_RETRY_INFO, value, re.DOTALL)
        ):
            seconds, nanoseconds = (_varint(each or b"") for each in found.groups())
            wait_ms = seconds * 1000 - -nanoseconds // 1_000_000
    brief = name == "RESOURCE_EXHAUSTED" and wait_ms is not None
    verdict = "transient" if brief else rules.GRPC_CODES.get(name)
    sign = _sign(error, verdict, f"{name} {getattr(error, 'details', str)() or ''}")
    return sign._replace(
        detail=f"gRPC {name}", wait_ms=wait_ms, retryable=False if refused else None
    )


def _varint(data: bytes) -> int:
    return sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(data))


def _database(error: Any, names: list[str]) -> Sign | None:
    state = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None)
    if isinstance(state, str):
        sign = _sign(error, rules.SQLSTATES.get(state) or rules.SQLSTATES.get(state[:2]))
        keys = (("sqlstate", state), ("sqlstate", state[:2]))
        return sign._replace(detail=f"SQLSTATE {state}", keys=keys)
    if "psycopg.OperationalError" in names:
        text = str(error).lower()
        found = (verdict for phrase, verdict in rules.CONNECT_PHRASES.items() if phrase in text)
        return _sign(error, next(found, None))
    if "sqlite3.Error" in names and hasattr(error, "sqlite_errorcode"):
        return _sign(error, rules.SQLITE_CODES.get(str(error.sqlite_errorcode & 0xFF)))
    return None


def _json_rpc(error: Any, names: list[str]) -> Sign | None:
    if not any(name.lower().endswith((".mcperror", ".jsonrpcerror")) for name in names):
        return None
    code = getattr(error, "error", error).code
    return _sign(error, rules.JSONRPC_CODES.get(str(code)))._replace(detail=f"JSON-RPC {code}")


def _by_class(error: Any, names: list[str]) -> Sign | None:
    if "socket.gaierror" in names:
        import socket  # Loaded already, since one of its exceptions exists.

        return _sign(error, "transient" if error.errno == socket.EAI_AGAIN else "other")
    verdict = next((rules.EXCEPTIONS[name] for name in names if name in rules.EXCEPTIONS), None)
    if verdict is None and isinstance(error, OSError):
        verdict = rules.ERRNOS.get(errno.errorcode.get(error.errno or 0, ""))
    return _sign(error, verdict) if verdict else None


_RECOGNISERS: tuple[Callable[[Any, list[str]], Sign | None], ...] = (
    _response,
    _grpc,
    _database,
    _json_rpc,
    _by_class,
)
