"""The failures that SDKs report in their own ways, as ToolFailure."""

from collections.abc import Iterable, Mapping
from traceback import walk_tb
from typing import Any

from .._base.rows import FailureKind
from .._classify.causes import describe
from .._classify.diagnosis import Diagnosis, envelope_of
from .._classify.libraries import diagnose
from .._envelope.raised import attached_envelope
from .._envelope.repair import amended, without_retry
from .._envelope.unwrap import unwrap
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._tables.contract import ROLES


def failure(kind: FailureKind, message: str, detail: str, effect: str | None = None) -> ToolFailure:
    """A failure in whichever category covers one of the classifier's kinds."""
    return failure_of(envelope_of(Diagnosis(kind, message, detail, effect=effect), None))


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
    if cause is None or holds_envelope(text) or not (attached_envelope(cause) or diagnose(cause)):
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
