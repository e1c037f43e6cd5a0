"""Fields as tables, and payloads as listings."""

import json
from collections.abc import Iterator

from errcontract.contract import Json, Shape
from errcontract.targets.docs.blocks import Code, Line, Listing, Span, Table, joined
from errcontract.views import schema

_encode = json.JSONEncoder(ensure_ascii=False).encode


def field_table(shape: Shape, title: str) -> Table:
    """An object's fields, and those within them under dotted names."""
    return Table((title, "Type", "Required", "Description"), list(_rows(shape, "")))


def json_listing(payload: dict[str, Json]) -> Listing:
    """A payload with a line for each key."""
    members = ",".join([f"\n  {_encode(key)}: {_encode(item)}" for key, item in payload.items()])
    return Listing("json", f"{{{members}\n}}")


def _rows(shape: Shape, prefix: str) -> Iterator[list[Line]]:
    for field in shape.fields:
        inner, name = field.shape, prefix + field.name
        in_catalog = field.role == "code" and inner.enum is not None
        kind = "a code of the catalog" if in_catalog else _kind(inner)
        notes = ["Deprecated." if inner.deprecated else "", inner.description]
        if inner.sensitive:
            notes.append("Sensitive: redacted when sent.")
        yield [Code(name), kind, "yes" if field.required else "no", " ".join(filter(None, notes))]
        while inner.items and not inner.fields:
            inner, name = inner.items, f"{name}[]"
        if inner.fields:
            yield from _rows(inner, f"{name}.")


def _kind(shape: Shape) -> list[Span]:
    if shape.enum is not None:
        return joined([Code(_encode(each)) for each in shape.enum])
    spans: list[Span] = [" or ".join(shape.types) or "any"]
    for keyword, value in schema.bounds(shape).items():
        if keyword != "type":
            spans += [f"; {keyword} ", Code(str(value))]
    for label, inner in (("; each item: ", shape.items), ("; each value: ", shape.values)):
        if inner:
            spans += [label, *_kind(inner), " (sensitive)" if inner.sensitive else ""]
    return [*spans, "; no other keys"] if shape.closed else spans
