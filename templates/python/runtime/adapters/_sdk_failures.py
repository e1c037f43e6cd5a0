"""The failures that SDKs report in their own ways, as ToolFailure."""

import importlib
from collections.abc import Iterable, Mapping
from traceback import walk_tb
from typing import Any

from .._base.json_values import encode
from .._base.rows import FailureKind
from .._classify.causes import describe, is_recognised
from .._classify.diagnosis import Diagnosis, envelope_of
from .._envelope.effects import running_idempotence, with_warning
from .._envelope.repair import amended
from .._envelope.roles import by_role
from .._envelope.unwrap import unwrap
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._results.read import read_for
from .._tables.decisions import CHECK_FIRST


def failure(kind: FailureKind, message: str, detail: str, effect: str | None = None) -> ToolFailure:
    """A failure in whichever category covers one of the classifier's kinds."""
    return failure_of(envelope_of(Diagnosis(kind, message, detail, effect=effect), None))


def bad_input(message: str, effect: str | None = None) -> ToolFailure:
    """A failure that asks the caller to correct its input."""
    return failure("validation", message, "Invalid arguments", effect)


def bad_arguments(
    problems: Iterable[Mapping[str, Any]], *, cause: Exception | None = None
) -> ToolFailure:
    """The failure for pydantic's `errors()`. It names each argument, and leaves out its value.

    `cause` is what the tool raised, if it was run with them all the same.
    """
    named = ((".".join(map(str, each["loc"])), each["msg"]) for each in problems)
    said = "; ".join(f"{name}: {text}" if name else text for name, text in named)
    if cause is None:
        return bad_input(f"Invalid arguments, so the tool was not run. {said}".strip(), "none")
    return _caused_by(cause, bad_input(f"Invalid arguments. {said}", "unknown"))


def schema_problems(schema: Mapping[str, Any], arguments: object) -> list[dict[str, Any]]:
    """How arguments misfit a JSON Schema, in the shape of pydantic's `errors()`."""
    jsonschema = importlib.import_module("jsonschema")  # Every mcp that checks schemas needs it.
    validator = jsonschema.validators.validator_for(schema)(schema)
    problems = []
    for error in validator.iter_errors(arguments):
        # These name keys. The messages of other keywords would repeat the value.
        names_keys = error.validator in ("required", "additionalProperties")
        rule = f"Must fit {error.validator}: {encode(error.validator_value)}"
        problems.append({"loc": error.absolute_path, "msg": error.message if names_keys else rule})
    return problems


def declared(error: Exception, tool: str) -> ToolFailure:
    """The failure for an SDK's exception whose text is meant for the model, and so is kept."""
    if holds_envelope(str(error)) or not is_recognised(error, tool):
        return from_text(error, tool)
    found = describe(error, tool, running_idempotence.get(), quiet=True)
    envelope = amended(found, message=_text(error))
    had_warning = CHECK_FIRST in by_role(found).get("message", "")
    return _caused_by(error, failure_of(with_warning(envelope) if had_warning else envelope))


def from_text(error: Exception, tool: str) -> ToolFailure:
    """The failure for an exception that stands for an error result: its text is all there is."""
    result = {"isError": True, "content": [{"type": "text", "text": _text(error)}]}
    return _caused_by(error, ToolFailure(read_for(result, tool, running_idempotence.get()).error))


def holds_envelope(content: object) -> bool:
    """Whether the content of a failure is an envelope, and not prose."""
    return unwrap(content, flagged=True).structured


def raised_by(package: str, error: BaseException) -> bool:
    """Whether a package raised an exception itself, as a tool's author may use the same class."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    return bool(modules) and modules[-1].partition(".")[0] == package


def _text(error: Exception) -> str:
    return str(error) or type(error).__name__


def _caused_by(cause: Exception, failure: ToolFailure) -> ToolFailure:
    failure.__cause__ = cause  # For the log, and for the attempts that its own causes spent.
    return failure
