"""JSON Schema in the subsets that providers enforce."""

import json
import re
from typing import NamedTuple

from errcontract.contract import Json
from errcontract.knowledge.json_schema import KEYWORDS
from errcontract.views import subschemas

_STRUCTURE = {"type", "description", "enum", "properties", "required", "items", "anyOf"}
_NUMBERS = {name for name, each in KEYWORDS.items() if each.about == "number"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_HINTS = ("default", "examples", "example", "format", "x-format", "deprecated")
_COMBINATORS = ("allOf", "anyOf", "oneOf", "$ref")
_NOT_AT_ROOT = (*_COMBINATORS, "not", "enum")
_UNPORTABLE_PATTERN = re.compile(r"\(\?<?[=!]|\\[bB1-9]")
_LARGE_REPEAT = re.compile(r"\{\d*,?\d{3,}\}")  # Anthropic refuses these, and names no limit.
_MAX_INLINED = 5000
_MAX_DEPTH = 10


class UnsayableError(Exception):
    """A dialect has no way to say part of a schema. The text names that part."""


class Dialect(NamedTuple):
    """What a provider's subset has, beyond types, enums, properties, items and `anyOf`."""

    keywords: set[str]
    formats: set[str]
    most_min_items: float
    closed: bool
    """Whether every object must be closed."""
    all_required: bool
    """Whether an optional property has to be written as a required one that may be null."""
    references: bool
    recursion: bool


ANTHROPIC = Dialect({"pattern", "minItems"}, _FORMATS | {"uri"}, 1, True, False, True, False)
OPENAI = Dialect(
    {"pattern", "minItems", "maxItems", *_NUMBERS}, _FORMATS, float("inf"), True, True, True, True
)
GEMINI = Dialect(
    {"pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"},
    {"date-time"},
    float("inf"),
    closed=False,
    all_required=False,
    references=False,
    recursion=False,
)


def translate(schema: dict[str, Json], dialect: Dialect, *, to_prose: bool) -> dict[str, Json]:
    """An object's schema in a dialect. With `to_prose`, bounds that it lacks join the description.

    Otherwise only two things change: objects are closed, and null may stand for absent.
    """
    root = dict(schema)
    definitions = root.pop("$defs", {})
    if found := [key for key in _NOT_AT_ROOT if key in root]:
        raise UnsayableError(f"{found[0]!r} at the root")
    if not dialect.recursion and _is_recursive(definitions):
        raise UnsayableError("a schema that refers to itself")
    translator = _Translator(dialect, definitions, to_prose)
    result = translator.schema(root, 0)
    if definitions and dialect.references:
        result["$defs"] = {name: translator.schema(each, 1) for name, each in definitions.items()}
    return result


def plain_root(schema: dict[str, Json]) -> dict[str, Json]:
    """A schema with the combinators of its root, which providers refuse, told in prose instead."""
    moved = {key: schema[key] for key in _NOT_AT_ROOT if key in schema}
    if not moved:
        return schema
    choices: dict[str, list[Json]] = {}
    required: list[str] = []
    waiting, seen = [(schema, True)], set()
    while waiting:
        part, certain = waiting.pop(0)
        for name, rule in part.get("properties", {}).items():
            if rule not in choices.setdefault(name, []):
                choices[name].append(rule)
        required += part.get("required", []) if certain else []
        for key in _COMBINATORS[:3]:
            inner = map(subschemas.as_object, part.get(key, ()))
            waiting += [(each, certain and key == "allOf") for each in inner]
        if (name := _referent(part)) and name not in seen:
            seen.add(name)
            waiting.append((subschemas.as_object(schema["$defs"][name]), certain))
    result = {key: value for key, value in schema.items() if key not in moved}
    result["properties"] = {k: v[0] if len(v) == 1 else {"anyOf": v} for k, v in choices.items()}
    result["required"] = list(dict.fromkeys(required))
    return _with_prose(result, moved)


def _referent(schema: dict[str, Json]) -> str:
    return str(schema.get("$ref", "").removeprefix("#/$defs/"))


def _is_recursive(definitions: dict[str, Json]) -> bool:
    needs = {
        name: {_referent(each) for each in subschemas.walk(schema)} - {""}
        for name, schema in definitions.items()
    }
    while settled := [name for name, wanted in needs.items() if not wanted & needs.keys()]:
        for name in settled:
            del needs[name]
    return bool(needs)


def _with_prose(schema: dict[str, Json], rules: dict[str, Json]) -> dict[str, Json]:
    if not rules:
        return schema
    told = ", ".join(
        f"{k.removeprefix('x-')}: {json.dumps(v, ensure_ascii=False)}" for k, v in rules.items()
    )
    return schema | {"description": f"{schema.get('description', '')} ({told})".lstrip()}


def _json_type(value: Json) -> str:
    names = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
    if type(value) not in names:
        raise UnsayableError("an enum of arrays or objects")
    return names[type(value)]


class _Translator:
    def __init__(self, dialect: Dialect, definitions: dict[str, Json], to_prose: bool) -> None:
        self._dialect, self._definitions, self._to_prose = dialect, definitions, to_prose
        self._count = 0

    def schema(self, given: Json, depth: int) -> dict[str, Json]:
        self._count += 1
        if self._count > _MAX_INLINED or depth > _MAX_DEPTH:
            raise UnsayableError("a schema this large or deep")
        rules = dict(subschemas.as_object(given))
        if "const" in rules:
            rules["enum"] = [rules.pop("const")]
        result, prose = self._sorted(rules)
        if "$ref" in rules or "anyOf" in rules:
            if result.keys() - {"description", "anyOf"} or {"$ref", "anyOf"} <= rules.keys():
                raise UnsayableError("other rules beside '$ref' or 'anyOf'")
            return self._indirect(rules, _with_prose(result, prose), depth)
        written = result.get("type") or list(map(_json_type, result.get("enum", ())))
        types = list(dict.fromkeys([written] if isinstance(written, str) else written))
        if not types:
            raise UnsayableError("a value of any type")
        if "array" in types:
            result["items"] = self.schema(rules.get("items", {}), depth + 1)
        if "object" in types:
            result |= self._object(rules, depth)
        return _with_prose(self._typed(result, types, prose), prose)

    def _sorted(self, rules: dict[str, Json]) -> tuple[dict[str, Json], dict[str, Json]]:
        """The keywords that the dialect keeps, and those that go to the description."""
        dialect = self._dialect
        kept, prose = {}, {}
        for key, value in rules.items():
            unportable = key == "pattern" and (
                _UNPORTABLE_PATTERN.search(value)
                or (dialect is ANTHROPIC and _LARGE_REPEAT.search(value))
            )
            too_many = key == "minItems" and value > dialect.most_min_items
            enforced = key in dialect.keywords and not unportable and not too_many
            if enforced or key in _STRUCTURE or (key == "format" and value in dialect.formats):
                kept[key] = value
            elif key in _HINTS or (self._to_prose and key != "additionalProperties"):
                prose[key] = value
            elif key in subschemas.ASSERTIONS and key not in ("$ref", "additionalProperties"):
                raise UnsayableError(repr(key))
        return kept, prose

    def _indirect(
        self, rules: dict[str, Json], kept: dict[str, Json], depth: int
    ) -> dict[str, Json]:
        if "anyOf" in rules:
            return kept | {"anyOf": [self.schema(each, depth) for each in rules["anyOf"]]}
        if not self._dialect.references:
            return self.schema(self._definitions[_referent(rules)], depth) | kept
        reference = {"$ref": rules["$ref"]}
        return kept | {"anyOf": [reference]} if kept else reference

    def _object(self, rules: dict[str, Json], depth: int) -> dict[str, Json]:
        given, required = rules.get("properties", {}), rules.get("required", [])
        rest = rules.get("additionalProperties")
        takes_nothing = depth == 0 and "properties" in rules
        is_empty = not given and not takes_nothing and (rest is None or not self._dialect.closed)
        if rest not in (None, False) or is_empty or set(required) - given.keys():
            raise UnsayableError("an object with keys of the caller's choosing")
        properties = {name: self.schema(rule, depth + 1) for name, rule in given.items()}
        if self._dialect.all_required:
            for name in properties.keys() - set(required):
                if self._takes_null(given[name], set()):
                    raise UnsayableError(f"the difference between null and absent, in {name!r}")
                inner = properties[name]
                about = f"{inner.pop('description', '')} Null leaves it out.".lstrip()
                choices = inner["anyOf"] if inner.keys() == {"anyOf"} else [inner]
                properties[name] = {"description": about, "anyOf": [*choices, {"type": "null"}]}
            required = list(properties)
        closing = {"additionalProperties": False} if self._dialect.closed else {}
        return {"properties": properties, "required": required, **closing}

    def _takes_null(self, given: Json, seen: set[str]) -> bool:
        rules = subschemas.as_object(given)
        if name := _referent(rules):
            return name not in seen and self._takes_null(self._definitions[name], {*seen, name})
        if "enum" in rules or "const" in rules:
            return None in rules.get("enum", [rules.get("const")])
        inner = (self._takes_null(each, seen) for each in rules.get("anyOf", ()))
        return "null" in rules.get("type", ()) or any(inner)

    def _typed(self, result: Json, types: list[str], prose: dict[str, Json]) -> dict[str, Json]:
        """A schema with its types. Gemini has no type lists, and only enums of strings."""
        choices = [_json_type(each) for each in result.get("enum", ())]
        if self._dialect is not GEMINI:
            return {"type": types[0] if len(types) == 1 else types} | {
                k: v for k, v in result.items() if k != "type"
            }
        if "null" in types and len(types) > 1:
            types.remove("null")
            result["nullable"] = "enum" not in result or "null" in choices
        if set(choices) - {"string", "null"}:
            if not self._to_prose:
                raise UnsayableError("an enum of anything but strings")
            prose["enum"] = result.pop("enum")
        elif choices:
            result["enum"] = [each for each in result["enum"] if each is not None]
        result.pop("type", None)
        if len(types) == 1:
            return {"type": types[0], **result}
        if result.keys() - {"description", "nullable"}:
            raise UnsayableError("rules beside a list of types")
        return {**result, "anyOf": [{"type": each} for each in types]}
