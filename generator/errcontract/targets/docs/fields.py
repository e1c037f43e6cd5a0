"""Fields as tables, and payloads as listings."""

import json
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from errcontract.contract import Json, Shape
from errcontract.knowledge.json_schema import SHAPE_ATTRIBUTES
from errcontract.targets.docs import descriptions
from errcontract.targets.docs.blocks import Code, Line, Listing, Span, Table, joined

_encode = json.JSONEncoder(ensure_ascii=False).encode
_scalar = lru_cache(maxsize=256, typed=True)(_encode)
_bounds_of = attrgetter(*SHAPE_ATTRIBUTES.values())


def field_table(shape: Shape, title: str) -> Table:
    """An object's fields, and those within them under dotted names."""
    rows = list(_rows(shape, ""))
    if any(row[-1] for row in rows):
        return Table((title, "Type", "Required", "Description"), rows)
    return Table((title, "Type", "Required"), [row[:-1] for row in rows])


def json_code(value: Json) -> Code:
    """A value within a line."""
    return Code(_encode(value))


def json_listing(payload: dict[str, Json]) -> Listing:
    """A payload with a line for each key."""
    members = [
        f"\n  {_scalar(key)}: {_encode(item) if isinstance(item, (dict, list)) else _scalar(item)}"
        for key, item in payload.items()
    ]
    return Listing("json", f"{{{','.join(members)}\n}}")


def _rows(shape: Shape, prefix: str) -> Iterator[list[Line]]:
    for field in shape.fields:
        inner, name = field.shape, prefix + field.name
        in_catalog = field.role == "code" and inner.enum is not None
        kind = "a code of the catalog" if in_catalog else _kind(inner)
        notes = f"Deprecated. {inner.description}" if inner.deprecated else inner.description
        if inner.sensitive:
            notes += " Sensitive: redacted when sent."
        about = descriptions.with_own_keys(notes, field.extensions)
        yield [Code(name), kind, "yes" if field.required else "no", about]
        while inner.items and not inner.fields:
            inner, name = inner.items, f"{name}[]"
        if inner.fields:
            yield from _rows(inner, f"{name}.")


def _kind(shape: Shape) -> Line:
    if shape.enum is not None:
        return joined(map(json_code, shape.enum))
    kind = _bounded(shape.types, *_bounds_of(shape))
    for label, inner in (("; each item: ", shape.items), ("; each value: ", shape.values)):
        if inner:
            kind = joined(
                [kind, label, _kind(inner), " (sensitive)" if inner.sensitive else ""], ""
            )
    return joined([kind, "no other keys"], "; ") if shape.closed else kind


@lru_cache(maxsize=256, typed=True)
def _bounded(types: tuple[str, ...], *bounds: Json) -> Line:
    """A large catalog repeats a few kinds of value, so each is put into words once."""
    spans: list[Span] = [" or ".join(types) or "any"]
    for keyword, value in zip(SHAPE_ATTRIBUTES, bounds, strict=True):
        if value is not None:
            spans += [f"; {keyword} ", Code(str(value))]
    return spans if len(spans) > 1 else spans[0]
