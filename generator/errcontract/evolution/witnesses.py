"""Finds a payload that one version accepts and the other refuses. Each is checked against both."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from errcontract import patterns
from errcontract.contract import Field, Json, Shape
from errcontract.evolution.nodes import Member, Node
from errcontract.evolution.rules import Witness
from errcontract.views import values

ABSENT: Any = object()
"""Stands for a key that is left out."""

Side = Literal["old", "new"]
Steps = tuple[str | int, ...]
"""The way to a value: keys, and 0 for the items of an array."""

_ONE_OF_EACH_TYPE: tuple[Json, ...] = ("example", 1, 0.5, True, False, [], {}, None)
_STRINGS = ("", " ", "a", "A", "0", "-", "é", "a a", "aA0_-.")
_MAX_SIZE = 100_001
_MAX_DEPTH = 32


class Version(NamedTuple):
    """One version of a kind of payload. `accepts` gives None where it cannot tell."""

    root: Node
    sample: Callable[[], Json]
    accepts: Callable[[Json], bool | None]


class Subject(NamedTuple):
    """A kind of payload in both versions."""

    name: str
    old: Version
    new: Version

    def among(self, side: Side, payloads: Iterable[Json]) -> Witness | None:
        """The first payload that only one side accepts."""
        accepting, refusing = (self.old, self.new) if side == "old" else (self.new, self.old)
        for payload in payloads:
            if accepting.accepts(payload) and refusing.accepts(payload) is False:
                return Witness(self.name, payload, side)
        return None

    def with_value(self, side: Side, steps: Steps, choices: Iterable[Json]) -> Witness | None:
        """One side's sample, with the first choice in one place that only that side accepts."""
        version = self.old if side == "old" else self.new
        sample = version.sample()
        return self.among(side, (_put(version.root, sample, steps, each) for each in choices))


def version_of(root: Node) -> Version:
    """A version that is judged by its nodes alone."""
    return Version(root, lambda: example(root), lambda payload: accepts(root, payload))


def accepts(node: Node, value: Json) -> bool | None:
    """Whether a value is valid, or None if that depends on a keyword that was not read."""
    met: list[Node] = []
    if values.problem(_shape_for(node, [value], met), value):
        return False
    return None if any(each.unread for each in met) else True


def example(node: Node, within: tuple[Node, ...] = ()) -> Json:
    """A value with only what is required. It may not be valid."""
    own = node.own
    if node in within or len(within) > _MAX_DEPTH:
        return None
    within = (*within, node)
    if own.enum is None and not own.examples:
        if node.members and "object" in (own.types or ["object"]):
            required = (each for each in node.members.values() if each.required)
            return {each.name: example(each.node, within) for each in required}
        if node.items and "array" in own.types:
            count = min(own.min_items or 0, _MAX_SIZE)
            return [example(node.items, within)] * count if count else []
    return values.example(own)


def probes(old: Node, new: Node) -> Iterator[Json]:
    """Values that are likely to lie between two versions of a rule."""
    for node in (old, new):
        own = node.own
        yield from own.enum or ()
        yield example(node)
        for bound in (own.minimum, own.maximum):
            if bound is not None:
                yield from (bound, math.floor(bound) + 1, math.ceil(bound) - 1)
                yield from (bound + 0.5, bound - 0.5) if abs(bound) < 2**52 else ()
        for size in _sizes(own.min_length, own.max_length):
            for each in (old.own, new.own):
                sized = replace(each, types=("string",), enum=None, min_length=size)
                yield values.example(replace(sized, max_length=size))
        for size in _sizes(own.min_items, own.max_items):
            yield from ([example(each.items) if each.items else 1] * size for each in (old, new))
        for text in patterns.examples(own.pattern, own.min_length or 0) if own.pattern else ():
            yield from (text, *(f"{text}{each}" for each in (text[-1:], *_STRINGS)), f" {text}")
        for kind in own.types:
            yield example(replace(node, own=replace(own, types=(kind,), examples=())))
    yield from (*_ONE_OF_EACH_TYPE, *_STRINGS)


def _sizes(*bounds: int | None) -> list[int]:
    near = (bound + step for bound in bounds if bound is not None for step in (0, 1, -1))
    return [size for size in near if 0 <= size <= _MAX_SIZE]


def _shape_for(node: Node, found: list[Json], met: list[Node]) -> Shape:
    """As much of a node as bears on some values, which is finite even if the node is a cycle."""
    if not found:
        return Shape()
    met.append(node)
    objects = [each for each in found if isinstance(each, dict)]
    items = [item for each in found if isinstance(each, list) for item in each]
    others = [item for each in objects for key, item in each.items() if key not in node.members]

    def field(member: Member) -> Field:
        inner = [each[member.name] for each in objects if member.name in each]
        shape = _shape_for(member.node, inner, met)
        return Field(member.name, "", shape, member.required, None, node.at)

    return replace(
        node.own,
        fields=tuple(map(field, node.members.values())) if objects else (),
        items=_shape_for(node.items, items, met) if node.items else None,
        values=_shape_for(node.values, others, met) if node.values else None,
    )


def _put(node: Node, value: Json, steps: Steps, choice: Json) -> Json:
    """A copy of a value with a choice in one place, and whatever it takes to hold it there."""
    if not steps:
        return choice
    step = steps[0]
    if isinstance(step, int):
        item = _put(node.items or Node(node.at), None, steps[1:], choice)
        return [item] * min(node.own.min_items or 1, _MAX_SIZE)
    if not isinstance(value, dict):
        value = example(replace(node, own=Shape(("object",))))
    inner = node.members[step].node if step in node.members else node.values or Node(node.at)
    changed = value | {step: _put(inner, value.get(step), steps[1:], choice)}
    return {key: item for key, item in changed.items() if item is not ABSENT}
