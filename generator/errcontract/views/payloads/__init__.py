"""The tools' own payloads as Python types, from their JSON Schemas."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from errcontract.contract import Contract, Json
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.views import subschemas
from errcontract.views.payloads.reader import Reader
from errcontract.views.payloads.types import Alias, Record


class Payloads(NamedTuple):
    """Definitions in the order to print them, and the names of those that the spec names."""

    definitions: list[Record | Alias]
    public: list[str]


def payload_types(contract: Contract, taken: Collection[str], report: Report) -> Payloads:
    """A definition for each payload and each schema that one refers to. None has a `taken` name."""
    payloads = [each for tool in contract.tools.values() for each in tool.payloads]
    schemas: dict[str, Json] = {}
    for payload in payloads:
        root = dict(payload.schema)
        schemas |= {**root.pop("$defs", {}), payload.type_name: root}
    reader = Reader(schemas, taken)
    unenforced = {name: reader.define(name) for name in _used_first(schemas)}
    for payload in payloads:
        parts = (payload.type_name, *payload.schema.get("$defs", ()))
        for key in sorted({key for name in parts for key in unenforced[name]}):
            message = f"the Python classes of {payload.type_name} do not enforce {key!r}"
            report.warning("not-enforced", payload.at, message, "check it in the tool itself")
    return Payloads(list(reader.definitions.values()), list(map(python.class_name, unenforced)))


def _used_first(schemas: Mapping[str, Json]) -> Iterator[str]:
    """Each name after those that its schema refers to, as far as circles allow."""
    seen: set[str] = set()
    path = [("", iter(schemas))]
    while path:
        name, used = path[-1]
        if following := next((each for each in used if each not in seen), None):
            seen.add(following)
            inner = map(subschemas.referent, subschemas.walk(schemas[following]))
            path.append((following, filter(None, inner)))
        else:
            path.pop()
            if name:
                yield name
