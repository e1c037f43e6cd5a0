"""The classes of `models.py` for the envelope, each code and the successes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from errcontract import names
from errcontract.contract import Contract, Error, Field, Shape
from errcontract.languages import python
from errcontract.targets.pydantic.annotations import Annotation, Annotator, keyed, required

# pyright holds a model to the rule of dataclasses, that a field cannot lose its default.
_LOSES_DEFAULT = "  # pyright: ignore[reportGeneralTypeIssues]"


class Member(NamedTuple):
    """A field's line and its docstring, if it has one."""

    line: str
    doc: str = ""


class Model(NamedTuple):
    """A class, ready to print."""

    name: str
    base: str
    doc: str
    members: list[Member]
    closed: bool = False


class Models:
    """Makes a contract's classes."""

    def __init__(self, contract: Contract, annotator: Annotator) -> None:
        self._contract, self._annotator = contract, annotator

    def envelope(self) -> list[Model]:
        """The general class of a failure, after its parts."""
        return self._with_parts(self._contract.envelope, "A failure.")

    def category_aliases(self) -> dict[str, Annotation]:
        """An annotation for each category that has codes. Sharing it makes the import quicker."""
        field = self._contract.envelope.role("category")
        assert field
        used = {error.category for error in self._contract.errors.values()}
        return {
            self._alias(name): keyed(
                field, Annotation(f"Literal[ErrorCategory.{each.symbol.upper()}]")
            )
            for name, each in self._contract.categories.items()
            if name in used
        }

    def code(self, error: Error) -> Iterator[Model]:
        """The class of a code, after those of its details."""
        envelope = self._contract.envelope
        category, code = envelope.role("category"), envelope.role("code")
        assert category and code
        lines = [
            f"{python.attribute(category.symbol)}: {self._alias(error.category)} = _FIXED",
            f"{required(code, Annotation(f'Literal[{python.string(error.code)}]'))} = _FIXED",
        ]
        if error.details.fields and (details := envelope.role("details")):
            yield from self._with_parts(error.details, f"The details of {error.code}.")
            value = self._annotator.annotation(error.details)
            if error.needs_details and not details.required:
                lines.append(required(details, value) + _LOSES_DEFAULT)
            else:
                lines.append(self._annotator.declaration(details, value))
        name, base = python.class_name(error.type_name), python.class_name(envelope.type_name)
        yield Model(name, base, python.error_doc(error), list(map(Member, lines)))

    def successes(self) -> Iterator[Model]:
        """The general class of a success, and those for nothing and for data."""
        success = self._contract.success
        yield from self._with_parts(success, "The result of a call that worked.")
        if not (empty := success.role("empty")):
            return
        for name, doc, value in (("EmptyResult", "nothing", True), ("DataResult", "data", False)):
            field = replace(empty, shape=Shape(enum=(value,)), required=value or empty.required)
            members = [Member(self._annotator.constant(field))]
            base = python.class_name(success.type_name)
            yield Model(name, base, python.docstring(f"The call found {doc}."), members)

    def _with_parts(self, whole: Shape, doc: str) -> list[Model]:
        return [
            self._model(each, doc if each is whole else f"A part of {whole.type_name}.")
            for each in whole.walk()
            if each.type_name
        ]

    def _model(self, shape: Shape, doc: str) -> Model:
        members = [Member(self._line(each), python.field_doc(each.shape)) for each in shape.fields]
        doc = python.docstring(shape.description or doc)
        return Model(python.class_name(shape.type_name), "_Model", doc, members, shape.closed)

    def _line(self, field: Field) -> str:
        annotator = self._annotator
        if field.role == "flag":
            return annotator.constant(field)
        if field.role == "category":
            return annotator.declaration(field, Annotation("ErrorCategory", ("strict=False",)))
        if field.role == "code" and self._contract.errors:
            return annotator.declaration(field, Annotation("str"))
        if field.role == "details" and self._contract.errors:
            annotator.pieces.add("details")
            return annotator.declaration(field, Annotation("_Details"))
        return annotator.declaration(field)

    def _alias(self, category: str) -> str:
        return f"_{names.pascal(self._contract.categories[category].symbol)}Category"
