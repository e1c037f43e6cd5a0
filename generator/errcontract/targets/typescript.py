"""The `typescript` target: plain source that is copied, and the tables and types that drive it."""

import importlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from errcontract import names
from errcontract.contract import FREE_FORM_ROLES, Contract, Error, Field, Json, Shape
from errcontract.diagnostics import Report
from errcontract.languages import typescript as ts
from errcontract.languages import typescript_schemas
from errcontract.rendering import render as render_template
from errcontract.rendering import sources
from errcontract.views import tables

# A table as its stub declares it. `row` is the type of a `Map`'s values.
_TABLE = re.compile(
    r"^export const (?P<name>\w+): (?P<type>ReadonlyMap<string, (?P<row>.+)>|.+);$", re.MULTILINE
)


class _Declaration(NamedTuple):
    """A named type. One with several `members` is their union."""

    name: str
    doc: str
    members: Sequence[str]


class _Variant(NamedTuple):
    name: str
    doc: str
    body: str


class _CategoryClass(NamedTuple):
    name: str
    doc: str
    category: str


class _CodeClass(NamedTuple):
    name: str
    doc: str
    code: str
    base: str
    needs_options: bool
    shadowed: list[str]
    """The envelope's options that a detail of the same name replaces."""
    details: list[str]
    details_type: str


def render(contract: Contract, report: Report) -> dict[str, str]:
    """`index.ts` and its modules."""
    source = sources("typescript", "**/*.ts")
    files = {name: text for name, text in source.items() if not name.endswith(".d.ts")}
    for path, stub in sources("typescript/_tables", "*.d.ts").items():
        module = path.removesuffix(".d.ts")
        if module != "types":
            values = _contract_tables(contract) if module == "contract" else _knowledge(module)
            files[f"_tables/{module}.ts"] = _filled_in(stub, values)
    variants = list(_variants(contract))
    public = list(_public_types(contract, [each.name for each in variants]))
    classes = [each.type_name for each in contract.categories.values()]
    classes += [each.type_name for each in contract.errors.values()]
    files |= {
        "_tables/types.ts": render_template(
            "typescript/_tables/types.ts.jinja",
            aliases=[*public, *_private_types(contract)],
            variants=variants,
            envelope=ts.type_name(contract.envelope.type_name),
        ),
        "_failures/catalog.ts": _catalog(contract),
        "index.ts": render_template(
            "typescript/index.ts.jinja",
            doc=ts.comment(contract.description or "Throws, reads and recovers from failures."),
            classes=[ts.type_name(each) for each in classes],
            types=[each.name for each in public],
        ),
    }
    return {name: ts.HEADER + text for name, text in files.items()}


def _knowledge(name: str) -> dict[str, Json]:
    """The TypeScript tables of one module of `knowledge`."""
    module = importlib.import_module(f"errcontract.knowledge.{name}")
    return {**module.COMMON, **module.TYPESCRIPT}


def _contract_tables(contract: Contract) -> dict[str, Json]:
    known = tables.contract_tables(contract, ts.pattern)
    for code, error in contract.errors.items():
        if error.details.fields:
            known["ERRORS"][code]["keywords"] = _keywords(error.details)
    return known | {
        "VERSION": contract.version or "0.0.0",
        "KEYWORDS": _keywords(contract.envelope),
        "SUCCESS_KEYWORDS": _keywords(contract.success),
    }


def _keywords(shape: Shape) -> dict[str, str]:
    return {ts.option(each.symbol): each.name for each in shape.fields}


def _filled_in(stub: str, values: Mapping[str, Json]) -> str:
    """A stub with a value for each table that it declares. It alone says their types."""

    def defined(table: re.Match[str]) -> str:
        value = values[table["name"]]
        depth = 2 if table["type"] == "rows.Rule" else 1  # A line for each field.
        text = ts.map_of(value, table["row"]) if table["row"] else ts.table(value, depth)
        return f"export const {table['name']}: {table['type']} = {text};"

    return _TABLE.sub(defined, stub)


def _alias(name: str, doc: str, kind: str) -> _Declaration:
    return _Declaration(name, doc, [kind])


def _choice(name: str, doc: str, members: Iterable[str]) -> _Declaration:
    return _Declaration(name, ts.comment(doc), list(members))


def _any_envelope(contract: Contract) -> str:
    return names.union_name(contract.envelope.type_name)


def _public_types(contract: Contract, variants: list[str]) -> Iterator[_Declaration]:
    named = {"category": "ErrorCategory"} | ({"code": "ErrorCode"} if contract.errors else {})
    yield _choice("ErrorCategory", "The kinds of failure.", map(ts.literal, contract.categories))
    if contract.errors:
        yield _choice("ErrorCode", "The codes of the catalog.", map(ts.literal, contract.errors))
    yield _choice(
        _any_envelope(contract), "An envelope that narrows on category and code.", variants
    )
    either = f"{ts.type_name(contract.success.type_name)} | {_any_envelope(contract)}"
    yield _alias("ToolResult", ts.comment("A success or a failure."), either)
    roots = (contract.envelope, contract.success, *(e.details for e in contract.errors.values()))
    for shape in (inner for root in roots for inner in root.walk() if inner.type_name):
        members = [
            ts.field_member(
                each,
                each.name,
                named.get(each.role or "") or ts.annotation(each.shape),
                required=each.required,
            )
            for each in shape.fields
        ]
        values = "never" if shape.closed else "unknown"
        doc = ts.comment(shape.description, deprecated=shape.deprecated)
        kind = ts.object_of(members) if members else ts.dictionary(values)
        yield _alias(ts.type_name(shape.type_name), doc, kind)
    payloads = (each for tool in contract.tools.values() for each in tool.payloads)
    yield from (_alias(*each) for each in typescript_schemas.declarations(payloads))


def _private_types(contract: Contract) -> Iterator[_Declaration]:
    """The types that the copied source knows by name."""
    fields = [each for each in contract.envelope.fields if each.role not in ("flag", "category")]
    of_category = [f for f in fields if f.role != "message"]
    of_category = [f for f in of_category if not (contract.errors and f.role == "code")]
    of_code = [each for each in fields if each.role not in ("code", "details")]
    yield _alias("_AnyEnvelope", "", _any_envelope(contract))
    yield _alias("_Success", "", ts.type_name(contract.success.type_name))
    of_success = [_option(each) for each in contract.success.fields if each.role != "flag"]
    yield _alias("_SuccessOptions", "", ts.object_of([*of_success, "  [key: string]: unknown;\n"]))
    has_cause = "cause" in _keywords(contract.envelope)
    cause = [] if has_cause else [ts.member("cause", "unknown", required=False)]
    for name, chosen in (("_CategoryOptions", of_category), ("_CodeOptions", of_code)):
        yield _alias(name, "", ts.object_of([*map(_option, chosen), *cause]))


def _option(field: Field, namespace: str = "", *, required: bool = False) -> str:
    kind = "unknown" if field.role in FREE_FORM_ROLES else ts.annotation(field.shape, namespace)
    kind = kind if required or kind == "unknown" else f"{kind} | undefined"
    return ts.field_member(field, ts.option(field.symbol), kind, required=required)


def _variants(contract: Contract) -> Iterator[_Variant]:
    """The members of the union: each category without a code, and each code."""
    category, code = contract.wire_name("category") or "", contract.wire_name("code") or ""
    details = contract.wire_name("details") or ""
    uncoded = [ts.member(code, "never", required=False)] if contract.errors else []
    for name, each in contract.categories.items():
        if each.code is None:
            body = ts.object_of([ts.member(category, ts.literal(name)), *uncoded])
            yield _Variant(ts.type_name(each.type_name), ts.comment(each.description), body)
    always = any(each.required for each in contract.envelope.fields if each.role == "details")
    for error in contract.errors.values():
        members = [
            ts.member(category, ts.literal(error.category)),
            ts.member(code, ts.literal(error.code)),
        ]
        if error.details.fields:
            kind = ts.type_name(error.details.type_name)
            members.append(ts.member(details, kind, required=always or error.needs_details))
        doc = ts.comment(error.description, deprecated=error.deprecated)
        yield _Variant(ts.type_name(error.type_name), doc, ts.object_of(members))


def _catalog(contract: Contract) -> str:
    taken = {*_keywords(contract.envelope), "cause"}
    return render_template(
        "typescript/_failures/catalog.ts.jinja",
        any_envelope=_any_envelope(contract),
        category_key=ts.key(contract.wire_name("category") or ""),
        categories=[
            _CategoryClass(
                ts.type_name(each.type_name), ts.comment(each.description), ts.literal(name)
            )
            for name, each in contract.categories.items()
        ],
        codes=[_code_class(contract, error, taken) for error in contract.errors.values()],
    )


def _code_class(contract: Contract, error: Error, taken: set[str]) -> _CodeClass:
    return _CodeClass(
        name=ts.type_name(error.type_name),
        doc=ts.comment(error.description, deprecated=error.deprecated),
        code=ts.literal(error.code),
        base=ts.type_name(contract.categories[error.category].type_name),
        needs_options=error.needs_details,
        shadowed=[ts.literal(name) for name in _keywords(error.details) if name in taken],
        details=[_option(each, "types.", required=each.required) for each in error.details.fields],
        details_type=ts.type_name(error.details.type_name),
    )
