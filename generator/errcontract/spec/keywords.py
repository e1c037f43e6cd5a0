"""Reads one JSON Schema from a YAML tree: types its scalars and checks its keywords."""

import re
from collections.abc import Callable
from typing import Any, get_args

from errcontract.contract import Json, JsonType
from errcontract.diagnostics import suggest
from errcontract.knowledge.json_schema import KEYWORDS
from errcontract.spec import scalars
from errcontract.spec.document import Document, KeyPath
from errcontract.views import subschemas

Refer = Callable[[str, KeyPath], str | None]

_SCALARS = {
    "text": ("string", str, "text"),
    "number": ("number", int | float, "a number"),
    "count": ("integer", int | float, "a whole number"),
    "boolean": ("boolean", bool, "true or false"),
}
_DROPPED = {"$schema", "$id", "$anchor", "$defs", "definitions"}
_INJECTS_CODE = re.compile(r"x-python|custom\w*Path|default_factory|x-.*(import|type-override)")
_MISSING = object()


def read_schema(document: Document, node: Any, path: KeyPath, refer: Refer) -> Json:
    """The schema as draft 2020-12 data. `refer` gives each `$ref` its new value."""
    if isinstance(boolean := scalars.scalar(node, ["boolean"]), bool):
        return boolean
    if not isinstance(node, dict):
        if node is not None:
            hint = "write its keywords, or {$ref: FILE} for a file"
            document.error("schema", path, "a JSON Schema is a mapping", hint)
        return {}
    schema = {}
    for key in node:
        place = (*path, key)
        if _INJECTS_CODE.match(key):
            message = f"{key!r} would put code into the output"
            document.error("schema", place, message, "remove it", key=True)
        elif key in ("$dynamicRef", "$recursiveRef"):
            document.error("schema", place, f"{key!r} is not supported", "use $ref", key=True)
        elif key not in _DROPPED:
            value = _keyword(document, node, key, place, refer)
            if value is not _MISSING:
                schema[str(key)] = value
    if isinstance(schema.get("items"), list):  # A tuple, as drafts before 2020-12 wrote it.
        schema["prefixItems"] = schema.pop("items")
        schema["items"] = schema.pop("additionalItems", True)
    if isinstance(schema.get("nullable"), bool) and schema.pop("nullable"):
        return subschemas.with_null(schema)  # OpenAPI 3.0 and Gemini say it this way.
    return schema


def _keyword(document: Document, node: Any, key: str, path: KeyPath, refer: Refer) -> Json:
    def refuse(wanted: str, hint: str = "") -> object:
        document.error("schema", path, f"{key!r} needs {wanted}", hint or f"write {wanted} here")
        return _MISSING

    value = node[key]
    if key in subschemas.LISTS or (key == "items" and isinstance(value, list)):
        if not value or not isinstance(value, list):
            return refuse("a list of schemas")
        return [read_schema(document, each, (*path, i), refer) for i, each in enumerate(value)]
    if key in subschemas.SINGLES:
        return read_schema(document, value, path, refer)
    if key in subschemas.MAPS:
        if not isinstance(value or {}, dict):
            return refuse("a mapping of schemas")
        entries = (value or {}).items()
        return {name: read_schema(document, each, (*path, name), refer) for name, each in entries}
    if key in KEYWORDS and KEYWORDS[key].value in _SCALARS:
        json_type, python_type, wanted = _SCALARS[KEYWORDS[key].value]
        typed = scalars.scalar(value, [json_type])
        if not isinstance(typed, python_type):
            return refuse(wanted)
        return (refer(str(typed), path) or _MISSING) if key == "$ref" else typed
    if key == "type":
        listed = _types(node)
        for each in listed or [str(value)]:
            if each not in get_args(JsonType):
                return refuse("JSON types", suggest(each, get_args(JsonType)))
        return listed if isinstance(value, list) else listed[0]
    if key == "required":
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            return refuse("a list of property names", "list it in the object around this one")
        return list(dict.fromkeys(map(str, value)))
    if key in ("enum", "examples"):
        return (
            [_data(each, node) for each in value] if isinstance(value, list) else refuse("a list")
        )
    if key == "dependentRequired":
        return _data(value, {"additionalProperties": {"items": {"type": "string"}}})
    return _data(value, node if key in ("const", "default", "example") else {})


def _types(node: Any) -> list[str]:
    written = node.get("type", [])
    return [str(each) for each in (written if isinstance(written, list) else [written])]


def _data(value: Any, node: Any) -> Json:
    """A value of the tree as JSON, each scalar typed by its place in a schema."""
    node = node if isinstance(node, dict) else {}
    if isinstance(value, dict):
        known = node["properties"] if isinstance(node.get("properties"), dict) else {}
        rest = node.get("additionalProperties")
        return {str(key): _data(item, known.get(key, rest)) for key, item in value.items()}
    if isinstance(value, list):
        return [_data(item, node.get("items")) for item in value]
    types = _types(node)
    if types and scalars.scalar(node.get("nullable"), ()) is True:
        types.append("null")
    return scalars.scalar(value, types)
