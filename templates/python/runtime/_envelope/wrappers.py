"""Opens what a protocol or an SDK has put around a result, which it knows by its whole shape."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._base.json_values import loose
from .._base.wrapper import Wrapper
from .._tables.protocols import MEDIA_BLOCKS, TEXT_BLOCK_KEYS, WRAPPERS
from .marks import fields_of, says_true

MAX_BLOCKS = 8
"""How many content blocks are looked at, unless they are flagged as an error."""

HOLDING_KEYS = frozenset(
    {"structuredcontent", "tooluseid", *(w["holds"] for w in WRAPPERS.values())}
)
"""Every wrapper has one of these keys."""

_CLASSES: dict[str, type] = {"string": str, "boolean": bool}
_NEEDED = [(wrapper["needs"].keys(), wrapper) for wrapper in WRAPPERS.values()]


class Opened(NamedTuple):
    """What a wrapper holds, and what it says of it."""

    inner: Any
    is_content: bool
    """Whether `inner` is a tool's content: text, or a list of blocks."""
    structured: Mapping[str, Any] | None
    """The same result again as an object, if MCP gave one."""
    flag: bool | None
    """Whether the wrapper says that the call failed. None if it has no way to say so."""
    rpc_code: int | None


def opened(keys: dict[str, Any]) -> Opened | None:
    """Opens a mapping whose keys lack case and separators. None if it is no wrapper."""
    present = keys.keys()
    wrapper = next((w for needed, w in _NEEDED if needed <= present and _fits(keys, w)), None)
    if wrapper is None:
        return None
    holds, structured = wrapper["holds"], keys.get("structuredcontent")
    inner = keys.get(holds)
    if holds == "error":
        code = (fields_of(inner) or {}).get("code")
        return Opened(inner, False, None, True, code if type(code) is int else None)
    if holds != "content":
        return Opened(inner, holds == "output", None, None, None)
    status = keys.get("status")
    flag = says_true(keys.get("iserror")) or (isinstance(status, str) and status == "error")
    has_no_flag = "role" in keys  # OpenAI's chat messages.
    structured = structured if isinstance(structured, Mapping) else None
    return Opened(inner, True, structured, flag or (None if has_no_flag else False), None)


def are_blocks(value: Any) -> bool:
    """Whether a value is a list of content blocks, each with its type."""
    return isinstance(value, list | tuple) and all(map(_is_typed_block, value[:MAX_BLOCKS]))


def is_media(part: Any) -> bool:
    """Whether a part of a tool's content is a block that holds no text."""
    kind = (fields_of(part) or {}).get("type")
    return isinstance(kind, str) and kind in MEDIA_BLOCKS


def content_of(part: Any) -> Any:
    """The text or the JSON value in a content block. Anything else is itself."""
    block = fields_of(part) or {}
    if len(block) == 1 and "json" in block:
        return block["json"]
    is_text = isinstance(block.get("text"), str) and (len(block) == 1 or "type" in block)
    return block["text"] if is_text else part


def _is_typed_block(part: Any) -> bool:
    block = fields_of(part) or {}
    kind = block.get("type")
    if not isinstance(kind, str):
        return False
    if kind != "text" or not isinstance(block.get("text"), str):
        return kind in MEDIA_BLOCKS
    return len(block) == 2 or all(loose(str(key)) in TEXT_BLOCK_KEYS for key in block)


def _fits(keys: dict[str, Any], wrapper: Wrapper) -> bool:
    needs, others = wrapper["needs"], wrapper["may_have"]
    if not all(_holds(keys[key], wanted) for key, wanted in needs.items()):
        return False
    return others is None or all(key in needs or key in others or keys[key] is None for key in keys)


def _holds(value: Any, wanted: str) -> bool:
    if wanted == "some blocks":
        return _holds(value, "blocks") and len(value) > 0
    if wanted == "blocks":
        return isinstance(value, list | tuple) and all(map(_is_block, value[:MAX_BLOCKS]))
    if wanted == "object":
        return isinstance(value, Mapping) or fields_of(value) is not None
    if wanted in _CLASSES:
        return isinstance(value, _CLASSES[wanted])
    if wanted.startswith("="):
        return isinstance(value, str) and value == wanted[1:]
    return wanted == "any" or value is not None


def _is_block(part: Any) -> bool:
    return content_of(part) is not part or is_media(part)
