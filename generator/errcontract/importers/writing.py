"""Data as the YAML that a person would type, and that a spec reads back as the same data."""

import json

import yaml

from errcontract.contract import Json
from errcontract.spec import scalars
from errcontract.spec.document import Plain

_WIDTH = 100
_MOST_ON_ONE_LINE = 84
_TAG = "tag:yaml.org,2002:"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Json) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def text(self, value: str) -> yaml.Node:
        style = None
        if not value.replace("\n", "").isprintable() or scalars.scalar(Plain(value), ()) != value:
            style = '"'
        elif "\n" in value:
            style = "|"
        return self.represent_scalar(f"{_TAG}str", value, style)

    def null(self, _: None) -> yaml.Node:
        return self.represent_scalar(f"{_TAG}null", "~")  # In a string's schema, `null` is a word.

    def items(self, value: list[Json]) -> yaml.Node:
        return self.represent_sequence(f"{_TAG}seq", value, flow_style=_is_short(value))

    def members(self, value: dict[str, Json]) -> yaml.Node:
        is_rule = not value.keys().isdisjoint({"type", "$ref", "http", "path"})
        flow = is_rule and _is_short(value)
        return self.represent_mapping(f"{_TAG}map", value, flow_style=flow)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(type(None), _Dumper.null)
_Dumper.add_representer(list, _Dumper.items)
_Dumper.add_representer(dict, _Dumper.members)


def section(name: str, entries: dict[str, Json]) -> str:
    """A section of a spec after an empty line, or nothing if it has no entries."""
    if not entries:
        return ""
    data = {name: entries}
    return "\n" + yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)


def _is_short(value: Json) -> bool:
    written = repr(value)
    return len(written) <= _MOST_ON_ONE_LINE and "\\n" not in written


def scalar(value: str) -> str:
    """Text as the value of a key, on one line."""
    return value if value.isidentifier() else json.dumps(value)
