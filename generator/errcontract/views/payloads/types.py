"""The types of the tools' payloads, as the pydantic and TypedDict targets both print them."""

from typing import NamedTuple

from errcontract.contract import Json

Limits = dict[str, Json]
"""Keywords such as `minimum` and `maxLength`, with their values."""


class Scalar(NamedTuple):
    """A string, number, integer, boolean or null, or with the kind `any` whatever JSON has."""

    kind: str
    limits: Limits


class Choice(NamedTuple):
    """One of some values."""

    values: list[Json]


class ListOf(NamedTuple):
    """An array."""

    item: "Type"
    limits: Limits


class MapOf(NamedTuple):
    """An object with keys of the caller's choosing."""

    value: "Type"
    limits: Limits


class Named(NamedTuple):
    """A definition. A `forward` one stands further down the module, or is the one being made."""

    name: str
    forward: bool


class Either(NamedTuple):
    """A union of at least two other types."""

    members: "list[Type]"


Type = Scalar | Choice | ListOf | MapOf | Named | Either
ANY = Scalar("any", {})
NULL = Scalar("null", {})


class Key(NamedTuple):
    """A key of an object. `schema` holds its description and its default."""

    name: str
    type: Type
    required: bool
    schema: dict[str, Json]


class Record(NamedTuple):
    """An object with known keys. `keys` has those of the `base` too."""

    name: str
    description: str
    keys: list[Key]
    base: "Record | None"
    closed: bool
    others: Type
    """The type of the values of any other keys."""


class Alias(NamedTuple):
    """A name for anything but an object with known keys."""

    name: str
    type: Type
    schema: dict[str, Json]


def either(types: list[Type]) -> Type:
    """The union of some types, flat, with null last."""
    members: list[Type] = []
    for each in types:
        for member in each.members if isinstance(each, Either) else [each]:
            if not any(type(known) is type(member) and known == member for known in members):
                members.append(member)
    if not members or ANY in members:
        return ANY
    members.sort(key=lambda member: member == NULL)
    return members[0] if len(members) == 1 else Either(members)


def has_names(kind: Type) -> bool:
    """Whether a type has a definition in it."""
    match kind:
        case ListOf(inner) | MapOf(inner):
            return has_names(inner)
        case Either(members):
            return any(map(has_names, members))
    return isinstance(kind, Named)
