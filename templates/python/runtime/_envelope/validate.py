"""The strict verdict on an envelope."""

from functools import cache
from typing import Any

from .._base.checks import Check, Problem, checker, object_checker
from .._base.rows import Rule
from .._tables.contract import ENVELOPE, ERRORS, ROLES

_CODE = ROLES["code"] if ERRORS else None
_check_envelope = checker(ENVELOPE)


def validate(payload: object) -> list[Problem]:
    """The problems of a parsed envelope, each with a `path` and a `message`. Empty when valid."""
    code = payload.get(_CODE) if _CODE and isinstance(payload, dict) else None
    try:
        if _CODE is None or not isinstance(code, str):
            return _check_envelope(payload) or []
        if code in ERRORS:
            return _check_for(code)(payload) or []
        return [*(_check_envelope(payload) or []), Problem((_CODE,), "is not in the catalog")]
    except RecursionError:
        return [Problem((), "is nested too deeply, or holds itself")]


def rule_for(code: object) -> Rule:
    """The envelope's rule, with the category and details that a code calls for."""
    if not isinstance(code, str) or code not in ERRORS:
        return ENVELOPE
    error, category = ERRORS[code], ROLES["category"]
    properties: dict[str, Any] = dict(ENVELOPE["properties"])
    properties[category] = {"type": "string", "enum": [error["category"]]}
    required = [*ENVELOPE.get("required", ()), category]
    if details := error.get("details"):
        properties[ROLES["details"]] = properties[ROLES["details"]] | details
        required += [ROLES["details"]] if "required" in details else []
    return {**ENVELOPE, "properties": properties, "required": list(dict.fromkeys(required))}


@cache
def _check_for(code: str) -> Check:
    return object_checker(rule_for(code))
