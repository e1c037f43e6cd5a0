"""Turns JSON Schemas into types. A type never refuses a value that its schema allows."""

import math
from collections.abc import Collection, Mapping

from errcontract import patterns
from errcontract.contract import Json
from errcontract.knowledge.json_schema import KEYWORDS
from errcontract.languages import python
from errcontract.views import subschemas
from errcontract.views.payloads import merging, naming
from errcontract.views.payloads.merging import Schema
from errcontract.views.payloads.types import (
    ANY,
    NULL,
    Alias,
    Choice,
    Either,
    Key,
    Limits,
    ListOf,
    MapOf,
    Named,
    Record,
    Scalar,
    Type,
    either,
)

_NUMBER_LIMITS = tuple(name for name, each in KEYWORDS.items() if each.about == "number")
_LIMITS = {
    "string": ("minLength", "maxLength", "pattern"),
    "number": _NUMBER_LIMITS,
    "integer": _NUMBER_LIMITS,
    "array": ("minItems", "maxItems"),
}
_ENFORCED = frozenset(
    {"type", "enum", "anyOf", "oneOf", "items", "properties", "required", "additionalProperties"}
).union(*_LIMITS.values())
_IMPLIED_TYPES = {"properties": "object", "additionalProperties": "object", "items": "array"}
# Without the first, the second would refuse values that the schema allows.
_DEPENDENT = {"patternProperties": "additionalProperties", "prefixItems": "items"}
_ROUNDING = {
    "minimum": math.ceil,
    "exclusiveMinimum": math.floor,
    "maximum": math.floor,
    "exclusiveMaximum": math.ceil,
}


class Reader:
    """Reads the named schemas of one module. Inner classes avoid the `taken` names."""

    def __init__(self, schemas: Mapping[str, Json], taken: Collection[str]) -> None:
        self.definitions: dict[str, Record | Alias] = {}
        """By class name, each after those that it uses, unless they use it too."""
        self._schemas, self._taken = schemas, taken
        self._claimed = {*map(python.class_name, schemas), *taken}
        self._unenforced: set[str] = set()
        self._expanding: list[str] = []

    def define(self, name: str) -> set[str]:
        """Makes a schema's definition, and gives the keywords that it does not enforce."""
        self._unenforced = set()
        merged = merging.merge(self._schemas[name], self._schemas, name)
        class_name = python.class_name(name)
        if _is_record(merged.schema) and not merging.sole_reference(self._schemas[name]):
            self._record(class_name, self._enforceable(merged), merged.sources)
        else:
            kind = self._type(self._schemas[name], name + name, items=name + naming.singular(name))
            self.definitions[class_name] = Alias(class_name, kind, merged.schema)
        return self._unenforced

    def _type(self, given: Json, name: str, *, items: str = "") -> Type:
        """A schema's type. Any class for it is called `name`, and one for its items `items`."""
        if referent := merging.sole_reference(given):
            return self._reference(referent)
        merged = merging.merge(given, self._schemas)
        if repeated := [each for each in merged.sources if each in self._expanding]:
            self._unenforced.add("allOf")  # Written out, it would hold itself without end.
            return self._reference(repeated[0])
        outer, self._expanding = self._expanding, [*self._expanding, *merged.sources]
        schema = self._enforceable(merged)
        if not schema.keys().isdisjoint(merging.UNIONS):
            kind = self._union(schema, name)
        elif "enum" in schema:
            kind = _choice(schema["enum"])
        else:
            kinds = _kinds(schema)
            if not kinds:
                self._unenforced |= schema.keys() & subschemas.ASSERTIONS
            items = items or naming.singular(name)
            kind = either([self._of_kind(k, schema, merged.sources, name, items) for k in kinds])
        self._expanding = outer
        return kind

    def _enforceable(self, merged: merging.Merged) -> Schema:
        schema = merged.schema
        dropped = (schema.keys() & subschemas.ASSERTIONS) - _ENFORCED
        dropped |= {_DEPENDENT[key] for key in dropped & _DEPENDENT.keys()} & schema.keys()
        self._unenforced |= dropped | merged.lost
        return {key: value for key, value in schema.items() if key not in dropped}

    def _reference(self, name: str) -> Type:
        class_name = python.class_name(name)
        named = Named(class_name, forward=class_name not in self.definitions)
        schema = subschemas.as_object(self._schemas[name])
        if "null" in subschemas.types_of(schema) and _is_record(schema):
            return either([named, NULL])
        return named

    def _union(self, schema: Schema, name: str) -> Type:
        keyword = "anyOf" if "anyOf" in schema else "oneOf"
        shared = {
            key: value
            for key, value in schema.items()
            if key in subschemas.ASSERTIONS and key not in merging.UNIONS
        }
        branches = [{"allOf": [shared, each]} for each in schema[keyword]]
        if "oneOf" in schema and (
            keyword != "oneOf" or not merging.are_exclusive(branches, self._schemas)
        ):
            self._unenforced.add("oneOf")
        members = []
        for own, whole in zip(schema[keyword], branches, strict=True):
            stands_alone = shared.keys() <= {"type"} and merging.sole_reference(own)
            members.append(self._wrapped(self._type(own if stands_alone else whole, name), name))
        return either(members)

    def _of_kind(self, kind: str, schema: Schema, bases: list[str], name: str, items: str) -> Type:
        if kind == "array":
            rule = subschemas.as_object(schema.get("items", True))
            item_name = items if rule.keys().isdisjoint(merging.UNIONS) else name
            item = self._type(rule, item_name, items=item_name)
            return ListOf(self._wrapped(item, items), self._limits(schema, kind))
        if kind != "object":
            return Scalar(kind, self._limits(schema, kind))
        if schema.get("properties"):
            return self._record(self._claim(name), schema, bases)
        if schema.get("required"):
            self._unenforced.add("required")
        others = schema.get("additionalProperties", True)
        if others is False:
            return MapOf(ANY, {"maxProperties": 0})
        return MapOf(self._type(others, name), {})

    def _record(self, name: str, schema: Schema, bases: list[str]) -> Named:
        known = (self.definitions.get(python.class_name(each)) for each in bases)
        base = next((each for each in known if isinstance(each, Record)), None)
        inherited = {key.name: key for key in base.keys} if base else {}
        others, required = schema.get("additionalProperties", True), schema.get("required", ())
        properties = schema.get("properties", {})
        keys = dict(inherited)
        for key in dict.fromkeys([*properties, *required]):
            rule = self._with_default(subschemas.as_object(properties.get(key, True)))
            if key in inherited and inherited[key].schema == rule:
                kind = inherited[key].type
            else:
                outer = "" if _extends(rule) else name
                kind = self._type(rule, naming.inner_class(outer, key))
            keys[key] = Key(key, kind, key in required, rule)
        rest = ANY if others is False else self._type(others, f"{name}AdditionalProperty")
        description = schema.get("description", "")
        self.definitions[name] = Record(
            name, description, list(keys.values()), base, others is False, rest
        )
        return Named(name, forward=False)

    def _with_default(self, rule: Schema) -> Schema:
        """A key's schema, with the default of the definition that it stands for."""
        named = subschemas.as_object(self._schemas.get(merging.sole_reference(rule), True))
        return {"default": named["default"]} | rule if "default" in named else rule

    def _wrapped(self, kind: Type, name: str) -> Type:
        """An item or a union's member that has limits of its own gets a class of its own."""
        members = kind.members if isinstance(kind, Either) else [kind]
        if not any(isinstance(each, Scalar | ListOf) and each.limits for each in members):
            return kind
        name = self._claim(name)
        self.definitions[name] = Alias(name, kind, {})
        return Named(name, forward=False)

    def _limits(self, schema: Schema, kind: str) -> Limits:
        limits = {key: schema[key] for key in _LIMITS.get(kind, ()) if key in schema}
        if kind == "integer":
            limits |= {key: _ROUNDING[key](limits[key]) for key in limits.keys() & _ROUNDING}
        for key in [key for key, value in limits.items() if not _can_enforce(key, value, kind)]:
            self._unenforced.add(key)
            del limits[key]
        return limits

    def _claim(self, wanted: str) -> str:
        name = python.class_name(wanted)
        name = naming.unused(f"{name}Payload" if name in self._taken else name, self._claimed)
        self._claimed.add(name)
        return name


def _extends(schema: Schema) -> bool:
    return any("$ref" in subschemas.as_object(each) for each in schema.get("allOf", ()))


def _kinds(schema: Schema) -> list[str]:
    implied = (kind for key, kind in _IMPLIED_TYPES.items() if key in schema)
    return subschemas.types_of(schema) or list(dict.fromkeys(implied))


def _is_record(schema: Schema) -> bool:
    """Whether a named schema is a class with attributes, be they none."""
    if set(_kinds(schema)) - {"null"} != {"object"} or schema.keys() & {"enum", *merging.UNIONS}:
        return False
    return bool(schema.get("properties")) or not isinstance(
        schema.get("additionalProperties"), dict
    )


def _choice(values: list[Json]) -> Type:
    others = [each for each in values if each is not None]
    members: list[Type] = [Choice(others)] if others else []
    return either([*members, NULL] if None in values else members)


def _can_enforce(keyword: str, value: Json, kind: str) -> bool:
    if keyword == "multipleOf":
        return bool(value > 0 and (kind == "number" or isinstance(value, int)))
    if keyword == "pattern":
        try:
            patterns.to_python(value)
        except patterns.PatternError:
            return False
    return KEYWORDS[keyword].value != "count" or value >= 0
