"""Rules for the keys of objects, and the walk through a payload that applies every rule."""

import json
from collections import deque
from collections.abc import Iterator

from errcontract.contract import Shape
from errcontract.evolution.nodes import Member, Node
from errcontract.evolution.places import Place
from errcontract.evolution.rules import Change
from errcontract.evolution.values import shared_types, value_changes
from errcontract.evolution.witnesses import ABSENT, Side, example
from errcontract.views.values import is_redacted_by_name, problem

_Pair = tuple[Member, Member]
_LISTED_ELSEWHERE = ("category", "code")


def payload_changes(root: Place) -> Iterator[Change]:
    """Every change at a place and within it. A definition that is used twice is told of once."""
    waiting, seen = deque([root]), set[tuple[Node, Node]]()
    while waiting:
        place = waiting.popleft()
        if (place.old, place.new) in seen:
            continue
        seen.add((place.old, place.new))
        yield from _annotations(place)
        yield from value_changes(place)
        if place.old.unread != place.new.unread:
            continue
        shared = shared_types(place)
        if "array" in shared and (place.old.items or place.new.items):
            waiting.append(place.items())
        if "object" in shared:
            pairs = _pairs(place.old, place.new)
            yield from _keys(place, pairs)
            waiting.extend(_within(place, pairs))


def _pairs(old: Node, new: Node) -> list[_Pair]:
    """The members that are the same one: by wire name, or else by role or symbol."""
    pairs = [(old.members[name], each) for name, each in new.members.items() if name in old.members]
    left = [each for name, each in old.members.items() if name not in new.members]
    for each in (each for name, each in new.members.items() if name not in old.members):
        alike = [other for other in left if each.role and other.role == each.role]
        alike += [other for other in left if each.symbol and other.symbol == each.symbol]
        if alike:
            left.remove(alike[0])
            pairs.append((alike[0], each))
    return pairs


def _within(place: Place, pairs: list[_Pair]) -> Iterator[Place]:
    for old, new in pairs:
        inner = place.member(old.name, new.name)
        if old.role == new.role and new.role in _LISTED_ELSEWHERE and _has_enum(inner):
            inner = inner._replace(old=_wording_of(inner.old), new=_wording_of(inner.new))
        yield inner
    if (place.old.values or place.new.values) and not (
        place.old.own.closed or place.new.own.closed
    ):
        yield _other_key(place)._replace(label=f"{place.label}.*")


def _has_enum(place: Place) -> bool:
    return place.old.own.enum is not None or place.new.own.enum is not None


def _wording_of(node: Node) -> Node:
    return Node(node.at, Shape(description=node.own.description, deprecated=node.own.deprecated))


def _other_key(place: Place) -> Place:
    name = "other"
    while name in place.old.members or name in place.new.members:
        name += "_"
    return place.member(name, name)


def _keys(place: Place, pairs: list[_Pair]) -> Iterator[Change]:
    for old, new in pairs:
        yield from _kept(place.member(old.name, new.name), old, new)
    kept_old, kept_new = {old.name for old, _ in pairs}, {new.name for _, new in pairs}
    for name, member in place.old.members.items():
        if name not in kept_old:
            yield _removed(place, member)._replace(at=member.node.at)
    for name, member in place.new.members.items():
        if name not in kept_new:
            yield _added(place, member)
    if place.old.own.closed != place.new.own.closed:
        other = _other_key(place)
        if place.new.own.closed:
            witness = other.witness("old", [example(other.old)])
            yield place.change("object-closed", "no longer allows unknown keys", witness)
        else:
            witness = other.witness("new", [example(other.new)])
            yield place.change("object-opened", "now allows unknown keys", witness)


def _kept(place: Place, old: Member, new: Member) -> Iterator[Change]:
    if old.name != new.name:
        # Where the key is optional, each version takes for unknown what the other one checks.
        misfits = place._replace(old=Node(place.old.at)).only_in("old")
        witness = place.witness("old", [example(place.old)])
        witness = witness or place._replace(old_steps=place.new_steps).witness("old", misfits)
        yield place.change("wire-name-changed", f"was named {old.name!r} on the wire", witness)
    if old.role != new.role:
        what = f"had the role {old.role or 'none'}, and now has {new.role or 'none'}"
        yield place.change("role-changed", what, place.either_witness())
    if old.symbol != new.symbol:
        yield place.change("name-changed", f"was {old.symbol} in code, and is now {new.symbol}")
    before, after = old.node.own, new.node.own
    if {before.sensitive, after.sensitive} == {None, False} and is_redacted_by_name(
        old.name, before
    ):
        if after.sensitive is False:
            yield place.change("sensitive-dropped", "is no longer redacted by its name")
        else:
            yield place.change("sensitive-added", "is now redacted by its name")
    if old.required != new.required:
        side: Side = "old" if new.required else "new"
        state = "required" if new.required else "optional"
        yield place.change(f"field-made-{state}", f"is now {state}", place.witness(side, [ABSENT]))


def _added(parent: Place, member: Member) -> Change:
    place = parent.member(member.name, member.name)
    if member.required:
        witness = place.witness("old", [ABSENT])
        return place.change("required-field-added", "is new, and required", witness)
    if parent.old.own.closed:
        witness = place.witness("new", [example(place.new)])
        return place.change("closed-field-added", "is new in a closed object", witness)
    return place.change("optional-field-added", "is new, and optional")


def _removed(parent: Place, member: Member) -> Change:
    place = parent.member(member.name, member.name)
    if member.required:
        witness = place.witness("new", [ABSENT])
        return place.change("required-field-removed", "was required, and is gone", witness)
    if parent.new.own.closed:
        witness = place.witness("old", [example(place.old)])
        return place.change("closed-field-removed", "is gone from a closed object", witness)
    if member.role:
        what = f"is gone, with its role {member.role}"
        return place.change("role-changed", what, place.either_witness())
    return place.change("optional-field-removed", "is gone: code that uses it must drop it")


def _annotations(place: Place) -> Iterator[Change]:
    old, new = place.old.own, place.new.own
    if old.type_name and old.type_name != new.type_name:
        yield place.change("name-changed", f"no longer has the generated type {old.type_name}")
    if old.sensitive and not new.sensitive:
        yield place.change("sensitive-dropped", "is no longer sensitive, so it is sent unredacted")
    if new.sensitive and not old.sensitive:
        yield place.change("sensitive-added", "is now sensitive, so it is redacted")
    if place.old.default and place.new.default and not _is_same_default(place):
        before, after = (json.dumps(each.default[0]) for each in (place.old, place.new))
        yield place.change("default-changed", f"had the default {before}, and now has {after}")
    if place.old.default not in ((), (None,)) and not place.new.default:
        before = json.dumps(place.old.default[0])
        yield place.change("default-changed", f"had the default {before}, and now has none")
    if new.deprecated and not old.deprecated:
        yield place.change("deprecated", "is now deprecated")
    if _words(old) != _words(new) or (old.deprecated and not new.deprecated):
        yield place.change("wording-changed", "is described differently")


def _is_same_default(place: Place) -> bool:
    """Whether the defaults are equal as JSON: 1 is 1.0, but not true."""
    return not problem(Shape(enum=place.old.default), place.new.default[0])


def _words(shape: Shape) -> tuple[object, ...]:
    annotation = None if shape.format == "date-time" else shape.format
    return shape.description, sorted(map(repr, shape.examples)), annotation
