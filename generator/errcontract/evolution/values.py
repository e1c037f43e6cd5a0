"""Rules for a value itself: its types, enum, bounds and pattern."""

import json
import math
from collections.abc import Iterator

from errcontract.contract import Json, JsonType, Shape
from errcontract.evolution.nodes import BOUNDS, Node
from errcontract.evolution.places import Place
from errcontract.evolution.rules import Change
from errcontract.evolution.witnesses import Side, accepts
from errcontract.knowledge.json_schema import KEYWORDS

_DIRECTIONS: dict[Side, str] = {"old": "narrowed", "new": "widened"}
_ALL_TYPES = {"string", "integer", "number", "boolean", "array", "object", "null"}
_MAX_LISTED = 8


def value_changes(place: Place) -> Iterator[Change]:
    """What changed in the values that a place accepts, apart from their keys and items."""
    old, new = place.old, place.new
    if old.unread != new.unread:
        keys = {*old.unread, *new.unread}
        changed = {key for key in keys if old.unread.get(key) != new.unread.get(key)}
        named = ", ".join(sorted(changed - {"$defs"} or keys - {"$defs"}))
        what = f"has changed its {named}, which may narrow or widen it"
        yield place.change("schema-changed", what, place.either_witness())
    elif old.own.enum is not None or new.own.enum is not None:
        yield from _enum(place)
    else:
        yield from _types(place)
        yield from _bounds(place)
        if "string" in shared_types(place):
            yield from _strings(place)


def shared_types(place: Place) -> set[str]:
    """The types that both versions allow."""
    return _allowed(place.old.own) & _allowed(place.new.own)


def _allowed(shape: Shape) -> set[str]:
    if "number" in shape.types:
        return {*shape.types, "integer"}
    return {*shape.types} or _ALL_TYPES


def _enum(place: Place) -> Iterator[Change]:
    """A list of values decides all: other rules count only where they change its members."""
    flat = place._replace(
        old=Node(place.old.at, place.old.own), new=Node(place.new.at, place.new.own)
    )
    for side, own in zip(_DIRECTIONS, (place.old.own, place.new.own), strict=True):
        found = flat.only_in(side, own.enum)
        finite = own.enum is not None or _allowed(own) <= {"boolean", "null"}
        if not found and finite:
            continue
        listed = ", ".join(json.dumps(each, ensure_ascii=False) for each in found[:_MAX_LISTED])
        if len(found) > _MAX_LISTED:
            listed += ", ..."
        what = listed if own.enum is not None else "values outside a list"
        verb = "no longer allows" if side == "old" else "now allows"
        witness = place.witness(side, found)
        yield place.change(f"enum-{_DIRECTIONS[side]}", f"{verb} {what}", witness)


def _types(place: Place) -> Iterator[Change]:
    old, new = place.old.own, place.new.own
    for side, own, other in zip(_DIRECTIONS, (old, new), (new, old), strict=True):
        if _allowed(own) - _allowed(other):
            what = f"was {_named(old.types)}, and is now {_named(new.types)}"
            yield _directed(place, "type", side, what, Shape(other.types))


def _named(types: tuple[JsonType, ...]) -> str:
    return " or ".join(types) or "of any type"


def _bounds(place: Place) -> Iterator[Change]:
    shared = shared_types(place)
    for keyword, name in BOUNDS.items():
        kind = "integer" if KEYWORDS[keyword].about == "number" else KEYWORDS[keyword].about
        before, after = getattr(place.old.own, name), getattr(place.new.own, name)
        if before == after or kind not in shared:
            continue
        old, new = (_room(name, each, whole="number" not in shared) for each in (before, after))
        if old != new:
            side: Side = "old" if new < old else "new"
            what = f"had {keyword} {_or_none(before)}, and now has {_or_none(after)}"
            tighter: dict[str, Json] = {name: after if side == "old" else before}
            yield _directed(place, "bound", side, what, Shape(**tighter))


def _room(name: str, bound: float | None, *, whole: bool) -> float:
    """Larger for a looser bound, and equal for two that allow the same values."""
    if bound is None:
        return 0 if name.startswith("min_") else math.inf
    room = -bound if name.startswith("min") else bound
    return math.floor(room) if whole else room


def _or_none(value: Json) -> str:
    return "none" if value is None else str(value)


def _strings(place: Place) -> Iterator[Change]:
    old, new = place.old.own, place.new.own
    if (old.format == "date-time") != (new.format == "date-time"):
        side: Side = "old" if new.format == "date-time" else "new"
        what = f"must {'now' if side == 'old' else 'no longer'} be a date-time"
        yield _directed(place, "bound", side, what, Shape(format="date-time"))
    if (old.pattern or None) == (new.pattern or None):
        return
    what = f"had the pattern {_or_none(old.pattern)}, and now has {_or_none(new.pattern)}"
    if old.pattern and new.pattern:
        yield place.change("pattern-changed", what, place.either_witness())
    else:
        tighter = Shape(pattern=old.pattern or new.pattern)
        yield _directed(place, "bound", "new" if old.pattern else "old", what, tighter)


def _directed(place: Place, rule: str, side: Side, what: str, tighter: Shape) -> Change:
    """A change that leaves one side accepting more, shown by a value that `tighter` refuses."""
    judge = Node(place.new.at, tighter)
    choices = (each for each in place.only_in(side) if not accepts(judge, each))
    return place.change(f"{rule}-{_DIRECTIONS[side]}", what, place.witness(side, choices))
