"""The `pydantic` target: `models.py`, which works alone as one copied file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from errcontract import names
from errcontract.contract import Contract, Error, Field, Role, Shape
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.rendering import render as render_template
from errcontract.targets.pydantic.annotations import (
    Annotation,
    annotation,
    declaration,
    keyed,
    required,
)
from errcontract.targets.pydantic.support import pieces
from errcontract.views.payloads import payload_classes

_IMPORTS = {
    "json": ("json", ""),
    "re": ("re", ""),
    "pydantic": ("pydantic", ""),
    "Callable": ("collections.abc", "Callable"),
    "StrEnum": ("enum", "StrEnum"),
    "cache": ("functools", "cache"),
    **{name: ("pydantic", name) for name in ("BaseModel", "ConfigDict", "Field")},
    **{name: ("typing", name) for name in ("TYPE_CHECKING", "Annotated", "Any", "Literal")},
    **{name: ("typing", name) for name in ("Self", "Union", "get_args", "get_origin", "overload")},
}
_ALWAYS_USED = "_Model _loads _text_at _with_known_category StrEnum Literal overload"
_USED_BY_CATALOG = "_check_code Self Union"


class _Class(NamedTuple):
    name: str
    base: str
    doc: str
    members: list[tuple[str, str]]
    closed: bool = False


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The one module."""
    members = {name: each.symbol.upper() for name, each in contract.categories.items()}
    leading = [*_inner(contract.envelope), _envelope(contract)]
    following = [c for error in contract.errors.values() for c in _code(contract, error)]
    following += [*_inner(contract.success), *_successes(contract)]
    own = ["ErrorCategory", *(each.name for each in (*leading, *following))]
    union = names.union_name(contract.envelope.type_name)
    payloads = payload_classes(contract, "pydantic", {*own, union, *names.FIXED_TYPES}, report)
    used = python.names_in(line for each in (*leading, *following) for line, _ in each.members)
    used |= {*_ALWAYS_USED.split(), *(_USED_BY_CATALOG.split() if contract.errors else ())}
    support = pieces(used | ({"_Payload"} if payloads.source else set()))
    used = used.union(*(each.uses for each in support))
    fields = (*contract.envelope.fields, *contract.success.fields)
    code, flag = contract.envelope.role("code"), contract.envelope.role("flag")
    text = render_template(
        "python/pydantic/models.py.jinja",
        doc=python.docstring(contract.description or "Models of a tool's results.", 0),
        imports=python.imports([*(_IMPORTS[n] for n in used & _IMPORTS.keys()), *payloads.imports]),
        exported=[*own, union, "ToolResult", *payloads.names, "parse_json", "parse_result"],
        support=[each.source for each in support],
        categories=[
            (
                members[name],
                python.string(name),
                each.description and python.docstring(each.description),
            )
            for name, each in contract.categories.items()
        ],
        leading=leading,
        pinned=_pinned(contract, members),
        following=following,
        payloads=payloads.source,
        error=python.class_name(contract.envelope.type_name),
        success=python.class_name(contract.success.type_name),
        union=union,
        codes={
            python.string(c): python.class_name(e.type_name) for c, e in contract.errors.items()
        },
        code=code and {"attribute": python.attribute(code.symbol), "required": code.required},
        has_details="_Details" in used,
        flag_decides=bool(flag and flag.required),
        key={each.role: python.string(each.name) for each in fields if each.role},
        fallback=python.string(contract.fallback),
    )
    return {f"{contract.name}/models.py": python.HEADER + text}


def _member(field: Field, value: Annotation | None = None) -> tuple[str, str]:
    return declaration(field, value, fixed=field.role == "flag"), python.field_doc(field.shape)


def _class(shape: Shape, doc: str) -> _Class:
    name, members = python.class_name(shape.type_name), list(map(_member, shape.fields))
    return _Class(name, "_Model", python.docstring(shape.description or doc), members, shape.closed)


def _inner(shape: Shape) -> Iterator[_Class]:
    for each in shape.walk():
        if each.type_name and each is not shape:
            yield _class(each, f"A part of {shape.type_name}.")


def _envelope(contract: Contract) -> _Class:
    special: dict[Role | None, Annotation] = {
        "category": Annotation("ErrorCategory", ("strict=False",))
    }
    if contract.errors:
        special |= {"code": Annotation("str"), "details": Annotation("_Details")}
    members = [_member(each, special.get(each.role)) for each in contract.envelope.fields]
    return _class(contract.envelope, "A failure.")._replace(members=members)


def _pinned(contract: Contract, members: dict[str, str]) -> dict[str, Annotation]:
    """An annotation for each category that has codes. Sharing it makes the import quicker."""
    field, used = contract.envelope.role("category"), {e.category for e in contract.errors.values()}
    assert field
    return {
        _pin(contract, name): keyed(field, Annotation(f"Literal[ErrorCategory.{member}]"))
        for name, member in members.items()
        if name in used
    }


def _pin(contract: Contract, category: str) -> str:
    return f"_{names.pascal(contract.categories[category].symbol)}Category"


def _code(contract: Contract, error: Error) -> Iterator[_Class]:
    role = contract.envelope.role
    category, code = role("category"), role("code")
    assert category and code
    lines = [
        (f"{python.attribute(category.symbol)}: {_pin(contract, error.category)} = _FIXED", ""),
        (required(code, Annotation(f"Literal[{python.string(error.code)}]"), fixed=True), ""),
    ]
    if error.details.fields and (details := role("details")):
        yield from _inner(error.details)
        yield _class(error.details, f"The details of {error.code}.")
        declare = required if error.needs_details else declaration
        lines.append((declare(details, annotation(error.details)), ""))
    doc = python.docstring("Deprecated. " * error.deprecated + (error.description or error.code))
    base = python.class_name(contract.envelope.type_name)
    yield _Class(python.class_name(error.type_name), base, doc, lines)


def _successes(contract: Contract) -> Iterator[_Class]:
    general = _class(contract.success, "The result of a call that worked.")
    yield general
    if empty := contract.success.role("empty"):
        for name, doc, value in (("EmptyResult", "nothing", True), ("DataResult", "data", False)):
            field = replace(empty, shape=Shape(enum=(value,)), required=value or empty.required)
            members = [(declaration(field, fixed=True), "")]
            yield _Class(name, general.name, python.docstring(f"The call found {doc}."), members)
