"""What an unquoted scalar means where the spec holds free JSON values."""

import math
import re
from collections.abc import Collection
from typing import Any

from errcontract.contract import Json, Shape
from errcontract.spec.document import Plain

_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,400}(?<!_)")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def number(text: str) -> float | None:
    """The decimal number that text spells, if it does."""
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _FLOAT.fullmatch(text) and math.isfinite(float(text)) else None


def scalar(value: Any, types: Collection[str]) -> Json:
    """A scalar as one of `types`. Where text would do too, only JSON's spellings are not text."""
    if type(value) is not Plain:
        return value
    word = value.lower()
    textual = not types or "string" in types
    if word == "null" and (not types or "null" in types or not textual):
        return None
    if not types or "boolean" in types:
        spelled = word in ("true", "false") or not textual
        if spelled and word in _BOOLEANS:
            return _BOOLEANS[word]
    if not types or "integer" in types or "number" in types:
        spelled = bool(_JSON_NUMBER.fullmatch(word)) or not textual
        if spelled and (parsed := number(word)) is not None:
            return parsed
    return str(value)


def shaped(value: Any, shape: Shape | None) -> Json:
    """A value of the tree as JSON, each scalar typed by its place in a shape."""
    if isinstance(value, dict):
        known = {each.name: each.shape for each in shape.fields} if shape else {}
        return {str(key): shaped(item, known.get(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [shaped(item, shape.items if shape else None) for item in value]
    return scalar(value, shape.types if shape else ())
