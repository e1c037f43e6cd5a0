"""Finds the failure, or the data, inside whatever a transport or an SDK has wrapped around it."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._base.json_values import as_text, loose, to_json
from .._tables.contract import CATEGORIES, ERRORS, ROLES
from .roles import ROLE_OF, respelled, unchecked_by_role, wire
from .validate import validate

_MAX_LAYERS = 12
_SDK_PREFIX = r"Error (?:executing|calling) tool [^\n{]{1,200}: "
_MEMBER = r'\s*[{,]\s*("[^"\\]{0,200}")\s*:\s*'
_SOLE_WRAPPERS = ("toolresult", "functionresponse")
_BLOCK_KINDS = ("text", "image", "audio", "resource", "resource_link")
_RESULT_KEYS = frozenset(
    {"content", "structuredcontent", "iserror", "meta", "resulttype", "data", "status", "tooluseid"}
)
_decoder = json.JSONDecoder()


class Found(NamedTuple):
    """A failure, as its fields, or else the data."""

    failure: dict[str, Any] | None = None
    data: Any = None
    structured: bool = False
    """Whether the failure came as an envelope, not as prose or in another shape."""
    cut: bool = False
    """Whether the envelope's text broke off, so that later fields are lost."""
    written: Mapping[Any, Any] | None = None
    """The envelope as it was written, before other spellings of its keys were put right."""


def unwrap(value: Any, flagged: bool = False, layer: int = 0) -> Found:
    """What a result holds. Within a wrapper that is `flagged` as an error, it is never data."""
    if layer > _MAX_LAYERS:
        return _plain(value, flagged)
    if isinstance(value, bytes | bytearray):
        value = value.decode(errors="replace")
    if isinstance(value, str):
        return _in_text(value, flagged, layer)
    if isinstance(value, list | tuple):
        are_blocks = bool(value) and all(map(_is_block, value))
        return _first(list(value), flagged, layer) if are_blocks else _plain(value, flagged)
    mapping = _as_mapping(value)
    return _plain(value, flagged) if mapping is None else _in_mapping(mapping, flagged, layer)


def _plain(value: Any, flagged: bool) -> Found:
    if not flagged:
        return Found(data=value)
    return Found(wire(flag=True, message=as_text(to_json(value)) if value else None))


def _as_mapping(value: Any) -> Mapping[Any, Any] | None:
    """A mapping, or the fields of an SDK's object. Their values are not converted."""
    kind = type(value)
    if isinstance(value, Mapping):
        return value
    if hasattr(kind, "model_fields"):
        fields = kind.model_fields
        return {
            (name in fields and fields[name].serialization_alias) or name: item
            for name, item in value
            if item is not None or name in value.model_fields_set
        }
    if hasattr(kind, "__dataclass_fields__"):
        return {name: getattr(value, name, None) for name in kind.__dataclass_fields__}
    return vars(value) if hasattr(value, "content") and hasattr(value, "__dict__") else None


def _is_block(value: Any) -> bool:
    block = _as_mapping(value)
    if block is None:
        return False
    kind = block.get("type")
    return kind in _BLOCK_KINDS if isinstance(kind, str) else set(block) in ({"text"}, {"json"})


def _first(parts: list[Any], flagged: bool, layer: int) -> Found:
    """The first envelope among content blocks and values, or else what they add up to."""
    values = []
    for part in parts:
        block = _as_mapping(part) if _is_block(part) else None
        values.append(block.get("text", block.get("json", part)) if block else part)
    found = [unwrap(each, flagged, layer + 1) for each in values]
    if envelopes := [each for each in found if each.structured]:
        return min(envelopes, key=lambda each: each.cut)
    if flagged and len(values) != 1:
        texts = [each for each in values if isinstance(each, str)]
        return _plain("\n".join(texts) or values, flagged)
    failures = [each for each in found if each.failure is not None]
    if failures and len(found) <= 2:
        return failures[0]
    same = len(found) == 1 or (len(found) == 2 and not _is_block(parts[1]))
    return found[0] if same else Found(data=values)


def _in_text(text: str, flagged: bool, layer: int) -> Found:
    body = text.lstrip("\ufeff \t\r\n")
    if body.startswith(("{", "[", '"')):
        try:
            return unwrap(json.loads(body), flagged, layer + 1)
        except (ValueError, RecursionError):
            pass
    flagged = flagged or (body.startswith("Error ") and re.match(_SDK_PREFIX, body) is not None)
    start = body.find('{"') if flagged and not body.startswith("{") else 0
    if start >= 0 and body.startswith("{", start):
        members, unread = _leading_members(body, start)
        inner = unwrap(members, flagged, layer + 1)
        if inner.failure is not None and (inner.structured or not flagged):
            if not unread:
                return inner
            return inner._replace(failure=inner.failure | wire(omitted=unread), cut=True)
    return _plain(text, flagged)


def _leading_members(text: str, position: int) -> tuple[dict[str, Any], dict[str, int]]:
    """The members of a JSON object up to where its text breaks, and how much was left unread."""
    members: dict[str, Any] = {}
    pattern, name = re.compile(_MEMBER), "text"
    while member := pattern.match(text, position):
        try:
            members[member[1][1:-1]], position = _decoder.raw_decode(text, member.end())
        except (ValueError, RecursionError):
            name = member[1][1:-1]
            break
    whole = text[position:].lstrip().startswith("}")
    return members, {} if whole else {name: len(text) - position}


def _in_mapping(mapping: Mapping[Any, Any], flagged: bool, layer: int) -> Found:
    payload = respelled(mapping)
    known = unchecked_by_role(payload)
    if _is_envelope(payload, known, flagged):
        return Found(payload, structured=True, written=mapping)
    keys = {loose(key): item for key, item in mapping.items() if isinstance(key, str)}
    raised = _is_raised(keys.get("iserror")) or _is_raised(known.get("flag"))
    inner = _in_wrapper(keys, flagged or raised, layer + 1)
    if inner is not None:
        return inner
    if not (flagged or raised):
        return Found(data=mapping)
    message = known.get("message") or keys.get("message") or keys.get("error")
    said = to_json({key: item for key, item in payload.items() if ROLE_OF.get(key) != "flag"})
    return Found(payload | wire(flag=True, message=message or (as_text(said) if said else None)))


def _is_raised(flag: Any) -> bool:
    """Whether a flag says "error", however loosely it was written."""
    if isinstance(flag, str):
        return flag.lower() not in ("false", "no", "0", "")
    return isinstance(flag, int | float) and bool(flag)


def _is_envelope(payload: dict[Any, Any], known: dict[str, Any], flagged: bool) -> bool:
    """Whether a mapping is an envelope, and not data that happens to share a key with one."""
    category, code = known.get("category"), known.get("code")
    in_catalog = isinstance(code, str) and code in ERRORS
    if category is None and not in_catalog:
        return False
    if flagged or _is_raised(known.get("flag")):
        return True
    if known.get("flag") is not None:
        return False
    if in_catalog or (isinstance(category, str) and category in CATEGORIES):
        return bool({"message", "retryable"} & known.keys()) or not validate(payload)
    return "message" in known and ("flag" not in ROLES or "retryable" in known)


def _in_wrapper(keys: dict[str, Any], flagged: bool, layer: int) -> Found | None:
    """What is inside a protocol's or provider's wrapper, or None if this is not one."""
    given = {key: item for key, item in keys.items() if item is not None}
    kind, status = (
        each if isinstance(each, str) else "" for each in (given.get("type"), given.get("status"))
    )
    if "jsonrpc" in given:
        return unwrap(given.get("error", given.get("result")), flagged or "error" in given, layer)
    if kind == "function_call_output":
        return unwrap(given.get("output"), flagged, layer)
    if len(given) == 1:
        ((key, inner),) = given.items()
        if key in _SOLE_WRAPPERS:
            return unwrap(inner, flagged, layer)
        if key == "error" and isinstance(inner, str | Mapping) and inner:
            return unwrap(inner, True, layer)
    if isinstance(given.get("response"), Mapping) and {"name", "id"} & given.keys():
        return unwrap(given["response"], flagged, layer)
    content, structured = given.get("content", []), given.get("structuredcontent")
    is_message = kind in ("tool", "tool_result") or bool({"tooluseid", "toolcallid"} & given.keys())
    has_blocks = isinstance(content, list) and all(map(_is_block, content))
    is_result = "content" in given and (bool(content) or given.keys() <= _RESULT_KEYS)
    if is_message or (has_blocks and (is_result or structured is not None)):
        parts = list(content) if isinstance(content, list) else [content]
        if isinstance(structured, Mapping):  # SDKs put a value that is no object under `result`.
            parts.append(structured["result"] if structured.keys() == {"result"} else structured)
        return _first(parts, flagged or status == "error", layer)
    for key in ("error", "content") if flagged else ("error",):
        if key in given and (found := unwrap(given[key], False, layer)).structured:
            return found
    return None
