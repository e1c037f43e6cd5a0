"""The failures that SDKs report in their own ways, as ToolFailure."""

import re
from collections.abc import Iterable, Mapping
from traceback import walk_tb
from typing import Any

from .._classify import describe
from .._contract import ROLES
from .._envelope import amended, without_retry
from .._exceptions import class_names, sign_of
from .._failure import ToolFailure, failure_of
from .._read import carried
from .._signs import Sign, envelope_of
from .._unwrap import unwrap

_LOST = frozenset(
    {
        "mcp.ConnectionClosedError",
        "mcp.RequestTimeoutError",
        "anyio.BrokenResourceError",
        "anyio.ClosedResourceError",
    }
)
_LOST_CODES = (-32000, -32001, 408)


def failure(verdict: str, message: str, detail: str, effect: str | None = None) -> ToolFailure:
    """A failure in whichever category covers one of the classifier's verdicts."""
    return failure_of(envelope_of(Sign(verdict, message, detail, effect=effect), None))


def bad_input(message: str, effect: str | None = None) -> ToolFailure:
    """A failure that asks the caller to correct its input."""
    return failure("validation", message, "Invalid arguments", effect)


def bad_arguments(problems: Iterable[Mapping[str, Any]]) -> ToolFailure:
    """The failure for pydantic's `errors()`. It names each argument, and leaves out its value."""
    named = ((".".join(map(str, each["loc"])), each["msg"]) for each in problems)
    said = "; ".join(f"{name}: {text}" if name else text for name, text in named)
    return bad_input(f"Invalid arguments, so the tool was not run. {said}".strip(), "none")


def declared(error: Exception, tool: str) -> ToolFailure:
    """The failure for an SDK's exception whose text is meant for the model, and so is kept."""
    text, cause = str(error) or type(error).__name__, error.__cause__
    if cause is None or holds_envelope(text) or not (carried(cause) or sign_of(cause)):
        return ToolFailure({"error": text})
    envelope = amended(describe(cause, tool), message=text)
    return failure_of(envelope if "effect" in ROLES else without_retry(envelope))


def holds_envelope(content: object) -> bool:
    """Whether the content of a failure is an envelope, and not prose."""
    return unwrap(content, flagged=True).structured


def raised_by(package: str, error: BaseException) -> bool:
    """Whether a package raised an exception itself, as a tool's author may use the same class."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    return bool(modules) and modules[-1].partition(".")[0] == package


def rpc_code(error: BaseException | None) -> object:
    """The JSON-RPC code of an MCP error, of either major version."""
    return getattr(getattr(error, "error", None), "code", None)


def answer_was_lost(error: BaseException) -> bool:
    """Whether an MCP request was cut off or timed out, so that its outcome is not known."""
    if _LOST.intersection(class_names(error)):
        return True
    # These codes are open to any server's own use, so the text has to agree.
    return rpc_code(error) in _LOST_CODES and bool(re.search("(?i)closed|timed out", str(error)))
