"""Tells a failure from data by its marks, without consuming a value or reading all of it."""

import json
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from .._base.json_values import loose
from .._tables.contract import CATEGORIES, ENVELOPE, ERRORS, POLICY, ROLES, SUCCESS
from .roles import FIELDS, unchecked_by_role
from .validate import validate

_FLAG = ROLES.get("flag")
_REQUIRED = frozenset(ENVELOPE.get("required", ())) - {_FLAG}
_FAILURE_KEYS = frozenset(
    map(loose, [*FIELDS, *SUCCESS.get("properties", ()), "isError", "error", "message", "content"])
)
_MAX_KEYS = len(FIELDS) + 32
_END_LENGTH = 400


def _any_of(*names: str) -> str:
    """A pattern for names in JSON text that has lost its case and separators."""
    return "|".join(re.escape(json.dumps(loose(name), ensure_ascii=False)[1:-1]) for name in names)


_TRUE_NAMES = ("isError", *(ROLES[role] for role in ("flag", "empty") if role in ROLES))
_MARK_IN_TEXT = rf"""(?x) " (?:
    (?: {_any_of(*_TRUE_NAMES)} ) \\*" \s*:\s* true
  | (?: {_any_of(ROLES["category"])} ) \\*" \s*:\s* \\*" (?: {_any_of(*CATEGORIES)} ) \\*"
  | status \\*" \s*:\s* \\*" error
  | error \\*" \s*:\s* \\*[{{"]
)"""
_STARTS_WITH_FIELD = rf"""\s*\{{\s*"(?:{_any_of(*(name for name in FIELDS if name != _FLAG))})\""""


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The members of a mapping or an object, if they may be those of a failure or a wrapper.

    No property is read and nothing is iterated, since either may consume a stream or fetch a page.
    """
    kind = type(value)
    if issubclass(kind, dict | MappingProxyType) and len(value) <= _MAX_KEYS:
        fields: Mapping[Any, Any] = value
        return fields
    if issubclass(kind, Mapping):
        return dict(value) if _has_mark(value) or _has_mark(value.get("error")) else None
    if hasattr(kind, "model_fields"):
        return _model_fields(value)
    if hasattr(kind, "__dataclass_fields__"):
        return {name: getattr(value, name, None) for name in kind.__dataclass_fields__}
    stored = vars(value) if kind.__dictoffset__ else {}
    return stored if "content" in stored and len(stored) <= _MAX_KEYS else None


def _model_fields(model: Any) -> dict[str, Any]:
    """A pydantic model's fields under their wire names, but for those that were left unset."""
    declared, extra = type(model).model_fields, model.model_extra or {}
    return {
        (name in declared and declared[name].serialization_alias) or name: item
        for name, item in (vars(model) | extra).items()
        if item is not None or name in model.model_fields_set
    }


def _has_mark(value: Any) -> bool:
    """Whether a mapping that is large or lazy is worth reading whole."""
    if not isinstance(value, Mapping):
        return False
    category = value.get(ROLES["category"])
    is_known = isinstance(category, str) and category in CATEGORIES
    return is_known or has_exact_flag(value)


def is_long_data(text: str | bytes | bytearray) -> bool:
    """Whether text is long, and shows no mark of a failure near either end."""
    if len(text) <= 2 * _END_LENGTH:
        return False
    ends = loose(_as_str(text[:_END_LENGTH]) + _as_str(text[-_END_LENGTH:]))
    # A writer that sorts its keys may have put the marks in the middle.
    may_be_sorted = len(text) <= POLICY["max_chars"] and re.match(_STARTS_WITH_FIELD, ends)
    return not (may_be_sorted or re.search(_MARK_IN_TEXT, ends))


def _as_str(text: str | bytes | bytearray) -> str:
    return text if isinstance(text, str) else text.decode(errors="replace")


def says_true(flag: Any) -> bool:
    """Whether a flag is true, or is that word."""
    return flag is True or (isinstance(flag, str) and flag in ("true", "True"))


def has_exact_flag(mapping: Mapping[Any, Any]) -> bool:
    """Whether a mapping has the contract's flag or MCP's, spelled and set as a failure has it."""
    return mapping.get("isError") is True or (_FLAG is not None and mapping.get(_FLAG) is True)


def is_flagged(mapping: Mapping[Any, Any], keys: dict[str, Any]) -> bool:
    """Whether a mapping says that it is a failure. `keys` is the same without case or separators.

    A flag in another spelling counts only among a failure's own keys. A log's row has others.
    """
    loosely = says_true(keys.get("iserror")) or says_true(keys.get(loose(_FLAG or "isError")))
    return has_exact_flag(mapping) or (loosely and keys.keys() <= _FAILURE_KEYS)


def is_envelope(payload: dict[Any, Any], flagged: bool) -> bool:
    """Whether a respelled mapping is an envelope, and not data that shares a key with one."""
    known = unchecked_by_role(payload)
    category, code = known.get("category"), known.get("code")
    in_catalog = isinstance(code, str) and code in ERRORS
    if category is None and not in_catalog:
        return False
    if flagged:
        return True
    if _denies(known.get("flag")):
        return False
    is_known = isinstance(category, str) and category in CATEGORIES
    only_fields = payload.keys() <= FIELDS.keys()
    if is_known or in_catalog:
        says_more = "message" in known or "retryable" in known
        is_whole = says_more and payload.keys() >= _REQUIRED
        return is_whole or (is_known and says_more and only_fields) or not validate(payload)
    # A category that a newer contract has added.
    return "message" in known and ("retryable" in known or (_FLAG is None and only_fields))


def _denies(flag: Any) -> bool:
    if isinstance(flag, str):
        return flag.lower() in ("false", "no", "n", "0", "")
    return flag is not None and not (isinstance(flag, int | float) and flag)
