"""Annotations under which pydantic gives JSON Schema's verdict on a value."""

import math
from typing import NamedTuple

from errcontract import patterns
from errcontract.contract import Field, JsonType, Shape
from errcontract.languages import python

_EVERY_TYPE: tuple[JsonType, ...] = ("string", "number", "boolean", "array", "object", "null")


class Annotation(NamedTuple):
    """A type, the arguments of its `Field`, and further validators."""

    type: str
    limits: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()

    def __str__(self) -> str:
        notes = [f"Field({', '.join(self.limits)})"] if self.limits else []
        notes += self.checks
        return f"Annotated[{', '.join([self.type, *notes])}]" if notes else self.type


class Annotator:
    """Writes the fields of one module, and notes in `pieces` the helpers that they need."""

    def __init__(self) -> None:
        self.pieces: set[str] = set()

    def declaration(self, field: Field, value: Annotation | None = None) -> str:
        """A field as a line of its class."""
        value = value or self.annotation(field.shape)
        if field.required:
            return required(field, value)
        if _takes_null(field.shape):
            value = Annotation(value.type, value.limits, (*value.checks, "_NULLABLE"))
        elif value.checks:
            value = Annotation(f"{value} | None")
        else:
            value = Annotation(f"{value.type} | None", value.limits)
        return f"{required(field, value)} = None"

    def constant(self, field: Field) -> str:
        """The line of a field with one value, which Python need not give."""
        line = self.declaration(field)
        return f"{line} = _FIXED" if field.required else line

    def annotation(self, shape: Shape | None) -> Annotation:
        """The annotation of a value."""
        if shape is None:
            return Annotation("Any")
        if shape.enum is not None:
            kind = f"Literal{python.literal(shape.enum)}" if python.is_literal(shape) else "Any"
            if all(each is None or isinstance(each, str) for each in shape.enum):
                return Annotation(kind)
            self.pieces.add("one_of")
            shown = _limits(json_schema_extra={"enum": shape.enum}) if kind == "Any" else ()
            return Annotation(kind, shown, (f"_one_of({python.literal(shape.enum)[1:-1]})",))
        types = shape.types or _EVERY_TYPE
        types = tuple(each for each in types if each != "integer" or "number" not in types)
        members = [self._typed(shape, kind) for kind in sorted(types, key=lambda t: t == "null")]
        if len(members) == 1:
            return members[0]
        if not shape.types and members == [self._typed(Shape(), kind) for kind in _EVERY_TYPE]:
            return Annotation("Any")
        return Annotation(" | ".join(map(str, members)))

    def _typed(self, shape: Shape, kind: JsonType) -> Annotation:
        least, most = shape.minimum, shape.maximum
        if kind == "string":
            return self._string(shape)
        if kind == "integer":
            self.pieces.add("integer")
            whole = _limits(ge=least and math.ceil(least), le=most and math.floor(most))
            return Annotation("_Integer", whole)
        if kind == "number":  # A float alone would round large integers.
            return Annotation("int | float", _limits(ge=least, le=most))
        if kind == "array":
            limits = _limits(min_length=shape.min_items, max_length=shape.max_items)
            return Annotation(f"list[{self.annotation(shape.items)}]", limits)
        if kind == "object":
            named = python.class_name(shape.type_name)
            return Annotation(named or f"dict[str, {self.annotation(shape.values)}]")
        return Annotation(python.SCALARS[kind])

    def _string(self, shape: Shape) -> Annotation:
        limits = _limits(min_length=shape.min_length, max_length=shape.max_length)
        if shape.pattern is not None:
            limits += pattern_limits(shape.pattern)
        if shape.format != "date-time":
            return Annotation("str", limits)
        self.pieces.add("date_time")
        return Annotation("str", limits, ("_DateTime()",))


def pattern_limits(pattern: str) -> tuple[str, ...]:
    """A pattern as Python must run it, and as `model_json_schema` must show it."""
    return _limits(pattern=patterns.to_python(pattern), json_schema_extra={"pattern": pattern})


def required(field: Field, value: Annotation) -> str:
    """The line of a field that must be on the wire."""
    return f"{python.attribute(field.symbol)}: {keyed(field, value)}"


def keyed(field: Field, value: Annotation) -> Annotation:
    """An annotation with the field's wire name, where that is not its attribute."""
    if python.attribute(field.symbol) == field.name:
        return value
    return value._replace(limits=(f"alias={python.string(field.name)}", *value.limits))


def _takes_null(shape: Shape) -> bool:
    if shape.enum is not None:
        return None in shape.enum
    return not shape.types or "null" in shape.types


def _limits(**values: object) -> tuple[str, ...]:
    return tuple(f"{key}={python.literal(v)}" for key, v in values.items() if v is not None)
