"""Finds the failure, or the data, inside whatever a transport or an SDK has wrapped around it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from .._base.json_values import as_text, loose, to_json
from .._base.parse import json_or_text, leading_members
from .._tables.contract import ROLES, SUCCESS
from .marks import fields_of, is_envelope, is_flagged, is_long_data
from .roles import ROLE_OF, respelled, wire
from .wrappers import HOLDING_KEYS, MAX_BLOCKS, Opened, are_blocks, content_of, is_media, opened

_MAX_LAYERS = 12
_SPACE = "\ufeff \t\r\n"
_MAY_BE_JSON = re.compile(rf'[{_SPACE}]{{0,200}}(?:[{{\["]|Error (?:executing|calling) tool )')
_SDK_PREFIX = r"Error (?:executing|calling) tool [^\n{]{1,200}: (?=\{)"
_SUCCESS_KEYS = frozenset(SUCCESS.get("properties", ()))
_TELLING_KEYS = frozenset(
    [loose(ROLES[role]) for role in ("flag", "category", "code") if role in ROLES]
    + ["iserror", "error", *HOLDING_KEYS]
)


class Found(NamedTuple):
    """A failure, as its fields, or else the data."""

    failure: dict[str, Any] | None = None
    data: Any = None
    text: str | None = None
    """What the result says, where it holds no envelope."""
    written: Mapping[Any, Any] | None = None
    """The envelope as it was written, before other spellings of its keys were put right."""
    cut: bool = False
    """Whether the envelope's text broke off, so that later fields are lost."""
    beside: dict[str, Any] | None = None
    """The other members of a record that has the envelope under `error`."""
    rpc_code: int | None = None
    wrapped: bool = False
    """Whether a wrapper was taken off."""
    flagged: bool = False
    """Whether a wrapper said that the call failed."""
    unflagged_wrapper: bool = False
    """Whether a wrapper could have said so, and none did."""
    in_text: bool = False
    """Whether the failure was found in text that nothing flagged."""

    @property
    def structured(self) -> bool:
        """Whether the failure came as an envelope, not as prose or in another shape."""
        return self.written is not None


class _Place(NamedTuple):
    """Where a value stands, and how it is to be read."""

    flagged: bool
    opaque: bool
    skim: bool
    in_text: bool = False
    in_content: bool = False
    """Whether it is what the tool itself gave, within a wrapper."""
    layer: int = 0

    def deeper(self, flag: bool = False, text: bool = False, content: bool = False) -> "_Place":
        flagged, opaque, skim, in_text, in_content, layer = self
        return _Place(
            flagged or flag, opaque, skim, in_text or text, in_content or content, layer + 1
        )


def unwrap(value: Any, flagged: bool = False, *, opaque: bool = False, skim: bool = False) -> Found:
    """What a result holds. Within a wrapper that is `flagged` as an error, it is never data.

    An `opaque` result is data unless it is flagged. With `skim`, long text that shows no sign of a
    failure is left unparsed, so that the time does not grow with the size of the data.
    """
    found = _unwrap(value, _Place(flagged, opaque, skim))
    return found._replace(flagged=True, unflagged_wrapper=False) if flagged else found


def is_empty(data: object) -> bool:
    """Whether data is marked as empty, or is nothing, or is text or a collection of nothing."""
    with suppress(Exception):  # What cannot be inspected is data.
        if isinstance(data, dict) and "empty" in ROLES and data.get(ROLES["empty"]) is True:
            # A record may have such a key too, as a bin or a parking place does.
            return data.get(ROLES.get("flag")) is False or data.keys() <= _SUCCESS_KEYS
        if isinstance(data, str | bytes | list | tuple | set | dict | MappingProxyType):
            return not data
    return data is None


def _unwrap(value: Any, place: _Place) -> Found:
    try:
        if place.layer > _MAX_LAYERS or (place.opaque and place.in_content and not place.flagged):
            return _plain(value, place)
        if isinstance(value, str | bytes | bytearray):
            return _in_text(value, place)
        if isinstance(value, list | tuple):
            if value and are_blocks(value):
                return _in_content(value, None, place.deeper(content=True))
            return _plain(value, place)
        fields = None if value is None or isinstance(value, int | float) else fields_of(value)
        return _plain(value, place) if fields is None else _in_mapping(fields, place)
    except Exception:  # What cannot be inspected says no more than its wrapper does.
        return _plain(value, place)


def _plain(value: Any, place: _Place) -> Found:
    if not place.flagged:
        # `isinstance` asks a value for its class, which a proxy may refuse.
        return Found(data=value, text=value if issubclass(type(value), str) else None)
    said = to_json(value)
    text = as_text(said) if said else None
    return Found(wire(flag=True, message=text), text=text)


def _in_text(given: str | bytes | bytearray, place: _Place) -> Found:
    if not place.flagged:
        is_prose = isinstance(given, str) and not _MAY_BE_JSON.match(given)
        if is_prose or place.opaque or (place.skim and is_long_data(given)):
            return _plain(given, place)
    text = given if isinstance(given, str) else given.decode(errors="replace")
    body = text.lstrip(_SPACE)
    value = json_or_text(body) if body.startswith(("{", "[", '"')) else body
    if value is body:
        found = _envelope_in_prose(body, place) or _plain(text, place)
    else:
        found = _unwrap(value, place.deeper(text=True))
    if found.failure is None:
        return found if found.wrapped else Found(data=found.data, text=text)
    return found if place.flagged else found._replace(in_text=True)


def _envelope_in_prose(text: str, place: _Place) -> Found | None:
    """An envelope in text that is not JSON. Unless it is flagged, no other text may be with it."""
    prefix = re.match(_SDK_PREFIX, text)
    if prefix or text.startswith("{"):
        start = prefix.end() if prefix else 0
    elif not place.flagged or (start := text.find('{"')) < 0:
        return None
    members, unread, followed = leading_members(text, start)
    found = _unwrap(members, place.deeper(text=True))
    if found.failure is None or not found.structured:
        return None
    if not place.flagged and (followed or found.wrapped):
        return None
    return found._replace(failure=found.failure | wire(omitted=unread or None), cut=bool(unread))


def _in_mapping(mapping: Mapping[Any, Any], place: _Place) -> Found:
    if not place.flagged and _is_plain_record(mapping):
        return Found(data=mapping)
    keys = {loose(key): item for key, item in mapping.items() if isinstance(key, str)}
    payload, flagged = respelled(mapping), place.flagged or is_flagged(mapping, keys)
    is_opaque = place.opaque and not flagged
    # In a contract that has no flag, being an envelope is the only way to be flagged.
    if is_envelope(payload, flagged) and not (is_opaque and "flag" in ROLES):
        return Found(payload, written=mapping)
    is_returned_text = place.in_text and place.in_content and not flagged
    if not is_returned_text and (wrapper := opened(keys)):
        return _in_wrapper(wrapper, place._replace(flagged=flagged))
    if is_opaque:
        return Found(data=mapping)
    error = keys.get("error")
    if len(mapping) == 1 and isinstance(error, str | Mapping) and error:
        return _unwrap(error, place.deeper(flag=True))._replace(wrapped=True)
    if place.in_text and not flagged:
        return Found(data=mapping)
    for key in ("error", "content") if flagged else ("error",):
        found = _unwrap(keys.get(key), _Place(False, False, place.skim, layer=place.layer + 1))
        if found.structured:
            beside = _beside(mapping, key)
            return found._replace(beside=beside or None, in_text=False, unflagged_wrapper=False)
    return _without_envelope(payload, keys) if flagged else Found(data=mapping)


def _is_plain_record(mapping: Mapping[Any, Any]) -> bool:
    """Whether a mapping has no key that a failure or a wrapper needs, as most results have not."""
    telling = filter(_is_telling, mapping)
    return all(key == ROLES.get("flag") and mapping[key] is False for key in telling)


@lru_cache(maxsize=1024)
def _is_telling(key: object) -> bool:
    return isinstance(key, str) and loose(key) in _TELLING_KEYS


def _beside(mapping: Mapping[Any, Any], holder: str) -> dict[str, Any]:
    """What a record says apart from its failure."""
    skipped = (holder, "iserror", loose(ROLES.get("flag", holder)))
    members = to_json(dict(mapping)).items()
    return {key: item for key, item in members if item is not None and loose(key) not in skipped}


def _without_envelope(payload: dict[Any, Any], keys: dict[str, Any]) -> Found:
    """The failure for a mapping that is flagged, but has no category."""
    said = to_json({key: item for key, item in payload.items() if ROLE_OF.get(key) != "flag"})
    text = as_text(said) if said else None
    message = (
        said.get(ROLES["message"]) or to_json(keys.get("message")) or to_json(keys.get("error"))
    )
    return Found(payload | wire(flag=True, message=message or text), text=text)


def _in_wrapper(wrapper: Opened, place: _Place) -> Found:
    within = place.deeper(flag=bool(wrapper.flag), content=wrapper.is_content)
    if not wrapper.is_content:
        found = _unwrap(wrapper.inner, within)
    elif isinstance(wrapper.inner, list | tuple):
        found = _in_content(wrapper.inner, wrapper.structured, within)
    else:
        parts = [] if wrapper.inner is None else [wrapper.inner]
        found = _in_content(parts, wrapper.structured, within)
    flagged = found.flagged or bool(wrapper.flag)
    # An inner result's flag is of no use to a client that looks at the outer one.
    left_off = found.unflagged_wrapper and not flagged if wrapper.flag is None else not wrapper.flag
    return found._replace(
        wrapped=True,
        flagged=flagged,
        unflagged_wrapper=left_off,
        rpc_code=wrapper.rpc_code or found.rpc_code,
    )


def _in_content(parts: Sequence[Any], structured: Mapping[str, Any] | None, place: _Place) -> Found:
    """What a tool's content holds. `structured` is the same result as an object."""
    is_boxed = structured is not None and len(structured) == 1 and "result" in structured
    # SDKs put a value that is no object under `result`.
    whole = [] if structured is None else [structured["result"] if is_boxed else structured]
    if place.flagged:
        return _in_flagged_content([*map(content_of, parts), *whole], place)
    texts = [content_of(part) for part in parts[:MAX_BLOCKS] if not is_media(part)]
    # The items of a list come as a block each, and a list of failures is data.
    is_list = len(texts) > 1 or len(parts) > MAX_BLOCKS or (is_boxed and isinstance(whole[0], list))
    found = [_unwrap(each, place) for each in (whole if is_list else [*whole, *texts])]
    # Where the result is also given as an object, a lone `error` in its text is not enough.
    counted = [each for index, each in enumerate(found) if each.structured or index == 0]
    if failures := [each for each in counted if each.failure is not None]:
        return min(failures, key=lambda each: (not each.structured, each.cut))
    text = texts[0] if texts and isinstance(texts[0], str) else None
    if len(parts) > len(texts) or len(texts) > 1:
        return Found(data=parts, text=text)
    return Found(data=found[0].data if found else [], text=text)


def _in_flagged_content(values: list[Any], place: _Place) -> Found:
    """The first whole envelope among some values, or else what they say together."""
    found = [_unwrap(each, place) for each in values]
    if envelopes := [each for each in found if each.structured]:
        return min(envelopes, key=lambda each: each.cut)
    if len(found) == 1:
        return found[0]
    return _plain("\n".join(each for each in values if isinstance(each, str)) or values, place)
