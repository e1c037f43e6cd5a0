"""One form for the spec's fields and for tools' JSON Schemas, so that one set of rules serves."""

import math
from dataclasses import dataclass, field, replace

from errcontract import patterns
from errcontract.contract import Json, Payload, Position, Role, Shape
from errcontract.knowledge.json_schema import SHAPE_ATTRIBUTES
from errcontract.views import subschemas

BOUNDS = {key: name for key, name in SHAPE_ATTRIBUTES.items() if key.startswith(("min", "max"))}
_OTHER_RULES = subschemas.ASSERTIONS - {*BOUNDS, "type", "enum"}
_RULES = subschemas.ASSERTIONS | {"format"}


@dataclass(eq=False)
class Node:
    """The rules for a value. A schema that refers to itself gives nodes that form a cycle."""

    at: Position
    own: Shape = field(default_factory=Shape)
    """The rules for the value itself, without its fields and items."""
    members: "dict[str, Member]" = field(default_factory=dict)
    items: "Node | None" = None
    values: "Node | None" = None
    unread: dict[str, Json] = field(default_factory=dict)
    """Keywords that the spec's own fields cannot say, with the definitions that they refer to."""
    default: tuple[Json, ...] = ()
    """The value that a tool's schema gives a key that is left out, if it gives one."""


@dataclass(frozen=True)
class Member:
    """A key of an object. Only the spec's own fields have a `symbol` or a `role`."""

    name: str
    node: Node
    required: bool
    symbol: str | None = None
    role: Role | None = None


def of_shape(shape: Shape, at: Position) -> Node:
    """The node of a shape."""
    members = {
        each.name: Member(
            each.name, of_shape(each.shape, each.at), each.required, each.symbol, each.role
        )
        for each in shape.fields
    }
    items, values = (of_shape(each, at) if each else None for each in (shape.items, shape.values))
    own = replace(shape, fields=(), items=None, values=None, type_name="")
    return Node(at, own, members, items, values)


def of_payload(payload: Payload) -> Node:
    """The node of a tool's schema. That of a definition has its name as `own.type_name`."""
    return _SchemaReader(payload).read()


class _SchemaReader:
    def __init__(self, payload: Payload) -> None:
        self._payload = payload
        self._definitions: dict[str, Json] = payload.schema.get("$defs", {})
        self._nodes: dict[int, Node] = {}
        self._waiting: list[tuple[Node, Json]] = []

    def read(self) -> Node:
        root = self._node(self._payload.schema)
        while self._waiting:
            self._fill(*self._waiting.pop())
        return root

    def _node(self, schema: Json) -> Node:
        if id(schema) not in self._nodes:
            self._nodes[id(schema)] = Node(self._payload.at)
            self._waiting.append((self._nodes[id(schema)], schema))
        return self._nodes[id(schema)]

    def _fill(self, node: Node, written: Json) -> None:
        schema, name = self._flattened(written)
        node.own = _take_own(schema, name)
        node.default = (schema["default"],) if "default" in schema else ()
        required = schema.pop("required", [])
        # Other keywords decide which items and keys these two apply to.
        if "items" in schema and "prefixItems" not in schema:
            node.items = self._node(schema.pop("items"))
        if "additionalProperties" in schema and "patternProperties" not in schema:
            rest = schema.pop("additionalProperties")
            node.own = replace(node.own, closed=rest is False)
            node.values = self._node(rest) if rest and rest is not True else None
        for key, inner in (dict.fromkeys(required, True) | schema.pop("properties", {})).items():
            node.members[key] = Member(key, self._node(inner), key in required)
        if unread := {key: value for key, value in schema.items() if key in _OTHER_RULES}:
            node.unread = self._with_definitions(unread)

    def _flattened(self, written: Json) -> tuple[dict[str, Json], str]:
        """A schema with `$ref`, a lone `allOf` and "or null" merged in, where nothing is lost."""
        schema, names, nullable = dict(subschemas.as_object(written)), list[str](), False
        while len(rules := list(schema.keys() & _RULES)) == 1:
            key, inner = rules[0], schema[rules[0]]
            if key == "$ref" and (name := inner.rpartition("/")[2]) not in names:
                names.append(name)
                inner = self._definitions[name]
            elif key == "allOf" and len(inner) == 1:
                inner = inner[0]
            elif key == "anyOf" and len(inner) == 2 and {"type": "null"} in inner:
                inner, nullable = inner[inner[0] == {"type": "null"}], True
            else:
                break
            del schema[key]
            schema = subschemas.as_object(inner) | schema
        if "const" in schema and "enum" not in schema:
            schema["enum"] = [schema.pop("const")]
        if nullable and schema.keys() & {"allOf", "anyOf", "oneOf", "not", "if", "$ref"}:
            schema = {"anyOf": [schema, {"type": "null"}]}
        elif nullable:
            schema |= {"type": [*_types(schema), "null"]} if "type" in schema else {}
            schema |= {"enum": [*schema["enum"], None]} if "enum" in schema else {}
        return schema, names[0] if names else ""

    def _with_definitions(self, schema: dict[str, Json]) -> dict[str, Json]:
        needed: dict[str, Json] = {}
        unseen = [schema]
        while unseen:
            for each in subschemas.walk(unseen.pop()):
                name = each.get("$ref", "").rpartition("/")[2]
                if name and name not in needed:
                    needed[name] = self._definitions[name]
                    unseen.append(needed[name])
        return dict(_canonical(schema | {"$defs": needed} if needed else schema))


def _types(schema: dict[str, Json]) -> list[Json]:
    written = schema.get("type", [])
    return [written] if isinstance(written, str) else list(written)


def _take_own(schema: dict[str, Json], name: str) -> Shape:
    """Takes a value's own rules out of a schema."""
    types = _types(schema)
    if "integer" in types and "number" not in types:
        if "exclusiveMinimum" in schema:
            least = math.floor(schema.pop("exclusiveMinimum")) + 1
            schema["minimum"] = max(least, schema.get("minimum", least))
        if "exclusiveMaximum" in schema:
            most = math.ceil(schema.pop("exclusiveMaximum")) - 1
            schema["maximum"] = min(most, schema.get("maximum", most))
    bounds: dict[str, Json] = {
        attribute: schema[key] if key == attribute else int(schema[key])
        for key, attribute in BOUNDS.items()
        if key in schema
    }
    return Shape(
        types=tuple(dict.fromkeys(types)),
        enum=tuple(schema["enum"]) if "enum" in schema else None,
        pattern=schema.pop("pattern") if _is_portable(schema.get("pattern")) else None,
        format=schema.get("format"),
        type_name=name,
        description=schema.get("description", ""),
        examples=(*schema.get("examples", ()), *(schema[k] for k in schema.keys() & {"default"})),
        deprecated=schema.get("deprecated", False),
        **bounds,
    )


def _is_portable(pattern: str | None) -> bool:
    try:
        return pattern is not None and patterns.to_python(pattern) is not None
    except patterns.PatternError:
        return False


def _canonical(schema: Json) -> Json:
    """A schema without its wording, and in one order wherever order has no meaning."""
    if not isinstance(schema, dict):
        return schema
    rules = {key: schema[key] for key in sorted(schema.keys() & {*_RULES, "$defs", "default"})}
    rules = subschemas.map_children(rules, _canonical)
    rules |= {"type": _types(rules)} if "type" in rules else {}
    for key in rules.keys() & {"type", "enum", "required", "allOf", "anyOf", "oneOf"}:
        rules[key] = sorted(rules[key], key=repr)
    for key in rules.keys() & subschemas.MAPS:
        rules[key] = dict(sorted(rules[key].items()))
    return rules
