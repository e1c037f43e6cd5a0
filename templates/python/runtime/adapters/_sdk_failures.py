"""The failures that SDKs report in their own ways, as ToolFailure."""

import importlib
from collections.abc import Iterable, Mapping
from traceback import walk_tb
from typing import Any

from .._base.json_values import encode
from .._base.rows import FailureKind
from .._classify.causes import describe
from .._classify.diagnosis import Diagnosis, envelope_of
from .._classify.libraries import diagnose
from .._envelope.raised import attached_envelope
from .._envelope.repair import amended, without_retry
from .._envelope.unwrap import unwrap
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._results.read import read
from .._tables.contract import ROLES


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
    refused = bad_input(f"Invalid arguments. {said}", "unknown")
    refused.__cause__ = cause
    return refused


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
    text, cause = str(error) or type(error).__name__, error.__cause__
    if cause is not None and not holds_envelope(text) and _is_known(cause):
        envelope = amended(describe(cause, tool), message=text)
        meant = failure_of(envelope if "effect" in ROLES else without_retry(envelope))
    else:
        flagged = {"isError": True, "content": [{"type": "text", "text": text}]}
        meant = ToolFailure(read(flagged, tool=tool).error)
    meant.__cause__ = error
    return meant


def says_more_than_prose(error: Exception, tool: str) -> bool:
    """Whether an exception's text is an envelope, or its cause is one that the classifier knows."""
    cause = error.__cause__
    return holds_envelope(str(error)) or (cause is not None and _is_known(cause))


def _is_known(cause: BaseException) -> bool:
    return bool(attached_envelope(cause) or diagnose(cause))


def holds_envelope(content: object) -> bool:
    """Whether the content of a failure is an envelope, and not prose."""
    return unwrap(content, flagged=True).structured


def raised_by(package: str, error: BaseException) -> bool:
    """Whether a package raised an exception itself, as a tool's author may use the same class."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    return bool(modules) and modules[-1].partition(".")[0] == package
