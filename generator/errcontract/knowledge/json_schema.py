"""The keywords of JSON Schema 2020-12 that errcontract knows. Any other is kept as it is."""

from typing import Literal, NamedTuple

Value = Literal["schema", "schemas", "named schemas", "text", "number", "count", "boolean", "data"]


class Keyword(NamedTuple):
    """What a keyword holds, and what it does."""

    value: Value
    about: str = ""
    """The one type of value that it says something about, if there is only one."""
    attribute: str = ""
    """The attribute of `Shape`, where the spec's own fields have this rule too."""
    asserts: bool = True
    """Whether it can make a value invalid. The others only annotate."""


KEYWORDS = {
    "type": Keyword("data"),
    "enum": Keyword("data"),
    "const": Keyword("data"),
    "$ref": Keyword("text"),
    "allOf": Keyword("schemas"),
    "anyOf": Keyword("schemas"),
    "oneOf": Keyword("schemas"),
    "not": Keyword("schema"),
    "if": Keyword("schema"),
    "then": Keyword("schema"),
    "else": Keyword("schema"),
    "minimum": Keyword("number", "number", "minimum"),
    "maximum": Keyword("number", "number", "maximum"),
    "exclusiveMinimum": Keyword("number", "number"),
    "exclusiveMaximum": Keyword("number", "number"),
    "multipleOf": Keyword("number", "number"),
    "minLength": Keyword("count", "string", "min_length"),
    "maxLength": Keyword("count", "string", "max_length"),
    "pattern": Keyword("text", "string", "pattern"),
    "format": Keyword("text", "string", "format", asserts=False),
    "contentSchema": Keyword("schema", "string", asserts=False),
    "items": Keyword("schema", "array"),
    "prefixItems": Keyword("schemas", "array"),
    "additionalItems": Keyword("schema", "array"),
    "unevaluatedItems": Keyword("schema", "array"),
    "minItems": Keyword("count", "array", "min_items"),
    "maxItems": Keyword("count", "array", "max_items"),
    "uniqueItems": Keyword("boolean", "array"),
    "contains": Keyword("schema", "array"),
    "minContains": Keyword("data", "array"),
    "maxContains": Keyword("data", "array"),
    "properties": Keyword("named schemas", "object"),
    "required": Keyword("data", "object"),
    "additionalProperties": Keyword("schema", "object"),
    "patternProperties": Keyword("named schemas", "object"),
    "unevaluatedProperties": Keyword("schema", "object"),
    "propertyNames": Keyword("schema", "object"),
    "minProperties": Keyword("count", "object"),
    "maxProperties": Keyword("count", "object"),
    "dependentRequired": Keyword("data", "object"),
    "dependentSchemas": Keyword("named schemas", "object"),
    "dependencies": Keyword("data", "object"),
    "$defs": Keyword("named schemas", asserts=False),
    "$comment": Keyword("text", asserts=False),
    "title": Keyword("text", asserts=False),
    "description": Keyword("text", asserts=False),
    "deprecated": Keyword("boolean", asserts=False),
    "readOnly": Keyword("boolean", asserts=False),
    "writeOnly": Keyword("boolean", asserts=False),
}

SHAPE_ATTRIBUTES = {name: each.attribute for name, each in KEYWORDS.items() if each.attribute}
"""The attribute of `Shape` for each keyword that has one."""
