"""The classes of `models.py` for the tools' own payloads."""

from errcontract.contract import Json
from errcontract.languages import python
from errcontract.targets.pydantic.annotations import Annotation, pattern_limits
from errcontract.targets.pydantic.classes import Member, Model
from errcontract.views.payloads import naming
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
    has_names,
)

_STRICT = {
    "string": "StrictStr",
    "integer": "StrictInt",
    "number": "StrictFloat",
    "boolean": "StrictBool",
}
_ARGUMENTS = {
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "multipleOf": "multiple_of",
    **dict.fromkeys(("minLength", "minItems"), "min_length"),
    **dict.fromkeys(("maxLength", "maxItems", "maxProperties"), "max_length"),
}
_OVERRIDES = "  # type: ignore[assignment, unused-ignore]"


class PayloadModels:
    """Makes the classes, and notes the `pieces` and the `imports` that they need."""

    def __init__(self) -> None:
        self.pieces: set[str] = set()
        self.imports: set[tuple[str, str]] = set()
        self._attributes: dict[str, dict[str, str]] = {}
        self._hidden: set[str] = set()
        """The attributes of the class being made, which hide any built-in of the same name."""

    def model(self, definition: Record | Alias) -> Model:
        """The class of a definition."""
        self._hidden = set()
        if isinstance(definition, Record):
            return self._record(definition)
        self.pieces.add("root")
        kind, schema = definition.type, definition.schema
        value = self._text(self._annotation(kind))
        members = []
        if schema.get("default") is not None and not has_names(kind):
            members.append(Member(f"root: {value} = {python.literal(schema['default'])}"))
        doc = _doc(schema.get("description"))
        return Model(definition.name, f"_Root[{value}]", doc, members)

    def _record(self, record: Record) -> Model:
        self.pieces.add("payload")
        base = record.base
        attributes = dict(self._attributes[base.name]) if base else {}
        inherited = {key.name: key for key in base.keys} if base else {}
        for key in record.keys:
            if key.name not in attributes:
                attributes[key.name] = naming.unused(_attribute(key), attributes.values(), "_")
        self._attributes[record.name], self._hidden = attributes, set(attributes.values())
        members = []
        if record.others != ANY:
            others = self._text(self._annotation(MapOf(record.others, {})))
            members.append(Member(f"__pydantic_extra__: {others}"))
        for key in record.keys:
            if key != inherited.get(key.name):
                line = self._line(key, attributes[key.name])
                line += _OVERRIDES if key.name in inherited else ""
                members.append(Member(line, _doc(key.schema.get("description"))))
        parent = base.name if base else "_Payload"
        return Model(record.name, parent, _doc(record.description), members, record.closed)

    def _line(self, key: Key, attribute: str) -> str:
        value = self._annotation(key.type if key.required else either([key.type, NULL]))
        arguments = [] if attribute == key.name else [f"alias={python.string(key.name)}"]
        arguments += value.limits
        default = python.literal(key.schema.get("default"))
        if not key.required and default != "None" and has_names(key.type):
            self.imports |= {("typing", "Any"), ("typing", "cast as _cast")}
            arguments.append("validate_default=True")
            default = f"_cast(Any, {default})"
        line = f"{attribute}: {self._text(value._replace(limits=tuple(arguments)))}"
        return line if key.required else f"{line} = {default}"

    def _annotation(self, kind: Type) -> Annotation:
        match kind:
            case Named(name, forward):
                return Annotation(python.string(name) if forward else name)
            case Scalar("null"):
                return Annotation("None")
            case Scalar("any"):
                return Annotation(self._use("typing", "Any"))
            case Scalar(json_type, limits):
                return Annotation(self._use("pydantic", _STRICT[json_type]), _arguments(limits))
            case Choice(values) if python.are_literal(values):
                return Annotation(f"Literal{python.literal(values)}")
            case Choice(values):
                self.pieces.add("one_of")
                return Annotation("Any", checks=(f"_one_of({python.literal(values)[1:-1]})",))
            case ListOf(item, limits):
                inner = self._text(self._annotation(item))
                return Annotation(f"{self._built_in('list')}[{inner}]", _arguments(limits))
            case MapOf(value, limits):
                inner = f"{self._built_in('str')}, {self._text(self._annotation(value))}"
                return Annotation(f"dict[{inner}]", _arguments(limits))
            case Either(members):
                return self._union(members)

    def _union(self, members: list[Type]) -> Annotation:
        written = [self._annotation(each) for each in members]
        if any(isinstance(each, Named) and each.forward for each in members):
            listed = ", ".join(map(self._text, written))
            return Annotation(f"{self._use('typing', 'Union')}[{listed}]")
        if members[1:] == [NULL] and not written[0].checks:  # pydantic applies no limit to None.
            return Annotation(f"{written[0].type} | None", written[0].limits)
        return Annotation(" | ".join(map(self._text, written)))

    def _text(self, value: Annotation) -> str:
        if value.limits:
            self.imports.add(("pydantic", "Field"))
        if value.limits or value.checks:
            self.imports.add(("typing", "Annotated"))
        return str(value)

    def _use(self, module: str, name: str) -> str:
        self.imports.add((module, name))
        return name

    def _built_in(self, name: str) -> str:
        if name not in self._hidden:
            return name
        self.imports.add(("builtins", f"{name} as _{name}"))
        return f"_{name}"


def _attribute(key: Key) -> str:
    name = naming.attribute(key.name)
    members = key.type.members if isinstance(key.type, Either) else [key.type]
    return "list_" if name == "list" and any(isinstance(each, ListOf) for each in members) else name


def _arguments(limits: Limits) -> tuple[str, ...]:
    found: list[str] = []
    for keyword, value in limits.items():
        if keyword == "pattern":
            found += pattern_limits(value)
        else:
            found.append(f"{_ARGUMENTS[keyword]}={python.literal(value)}")
    return tuple(found)


def _doc(description: Json) -> str:
    return python.docstring(description) if description else ""
