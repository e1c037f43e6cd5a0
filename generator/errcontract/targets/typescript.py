"""The `typescript` target: plain source that is copied, and the tables and types that drive it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from errcontract import names
from errcontract.contract import FREE_FORM_ROLES, Contract, Error, Field, Json, Shape
from errcontract.diagnostics import Report
from errcontract.knowledge import failures, secrets
from errcontract.languages import typescript as ts
from errcontract.languages import typescript_schemas
from errcontract.rendering import render as render_template
from errcontract.rendering import sources
from errcontract.views import tables

# The tables that are no `Map`, each with its type and the depth to which it is laid out.
_PLAIN_TABLES = {
    "ROLES": ("tables.Roles", 1),
    "ENVELOPE": ("tables.Rule", 2),
    "SUCCESS": ("tables.Rule", 2),
    "GUARDS": ("readonly tables.Guard[]", 1),
    "POLICY": ("tables.Policy", 1),
    "MATCHES": ("readonly tables.Match[]", 1),
}
_ROW_TYPES = {
    "CATEGORIES": "tables.Category",
    "IDEMPOTENT": "boolean | null",
    "REPORT_ARGUMENTS": "tables.ReportArgument",
    "ERRORS": "tables.CatalogEntry",
}


class _Declaration(NamedTuple):
    name: str
    doc: str
    definition: str


class _CodeClass(NamedTuple):
    name: str
    doc: str
    code: str
    base: str
    parameter: str
    argument: str


def render(contract: Contract, report: Report) -> dict[str, str]:
    """`index.ts` and its modules."""
    files = sources("typescript", "*.ts")
    source = "".join(files.values())
    used = {
        name: table
        for name, table in (failures.COMMON | secrets.COMMON).items()
        if f"rules.{name}" in source
    }
    used["SECRET_TEXTS"] = [ts.with_ascii_spaces(each) for each in used["SECRET_TEXTS"]]
    variants = list(_variants(contract))
    public = list(_public_types(contract, [each.name for each in variants]))
    classes = [each.type_name for each in contract.categories.values()]
    classes += [each.type_name for each in contract.errors.values()]
    files |= {
        "contract.ts": _tables(
            "The contract, as tables that drive this package.", _known(contract)
        ),
        "rules.ts": _tables("What is known about other people's failures and secrets.", used),
        "types.ts": render_template(
            "typescript/types.ts.jinja",
            aliases=[*public, *_private_types(contract)],
            variants=variants,
            envelope=ts.type_name(contract.envelope.type_name),
        ),
        "catalog.ts": _catalog(contract),
        "index.ts": render_template(
            "typescript/index.ts.jinja",
            doc=ts.comment(contract.description or "Throws, reads and recovers from failures."),
            classes=map(ts.type_name, classes),
            types=[each.name for each in public],
        ),
    }
    return {name: ts.HEADER + text for name, text in files.items()}


def _known(contract: Contract) -> dict[str, Json]:
    known = tables.contract_tables(contract, ts.pattern)
    for code, error in contract.errors.items():
        if error.details.fields:
            known["ERRORS"][code]["keywords"] = _keywords(error.details)
    return known | {
        "KEYWORDS": _keywords(contract.envelope),
        "SUCCESS_KEYWORDS": _keywords(contract.success),
    }


def _keywords(shape: Shape) -> dict[str, str]:
    return {ts.option(each.symbol): each.name for each in shape.fields}


def _tables(doc: str, data: dict[str, Json]) -> str:
    rows = [(name, *_table(name, value)) for name, value in data.items()]
    typed = any("tables." in kind for _, kind, _ in rows)
    return render_template("typescript/tables.ts.jinja", doc=doc, rows=rows, typed=typed)


def _table(name: str, value: Json) -> tuple[str, str]:
    """A table's type and expression."""
    if name in _PLAIN_TABLES:
        kind, depth = _PLAIN_TABLES[name]
        return kind, ts.table(value, depth)
    if isinstance(value, str):
        return "string", ts.literal(value)
    first = next(iter(value.values() if isinstance(value, dict) else value), "")
    row = _ROW_TYPES.get(name, "string" if isinstance(first, str) else "number")
    if isinstance(value, dict):
        return f"ReadonlyMap<string, {row}>", ts.map_of(value, row)
    return f"readonly {row}[]", ts.table(value, 1)


def _alias(name: str, doc: str, kind: str) -> _Declaration:
    return _Declaration(name, doc, f" {kind}")


def _choice(name: str, doc: str, members: Iterable[str]) -> _Declaration:
    return _Declaration(name, ts.comment(doc), "".join(f"\n  | {each}" for each in members))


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


def _variants(contract: Contract) -> Iterator[_Declaration]:
    """The members of the union: each category without a code, and each code."""
    category, code = contract.wire_name("category") or "", contract.wire_name("code") or ""
    details = contract.wire_name("details") or ""
    uncoded = [ts.member(code, "never", required=False)] if contract.errors else []
    for name, each in contract.categories.items():
        if each.code is None:
            body = ts.object_of([ts.member(category, ts.literal(name)), *uncoded])
            yield _Declaration(ts.type_name(each.type_name), ts.comment(each.description), body)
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
        yield _Declaration(ts.type_name(error.type_name), doc, ts.object_of(members))


def _catalog(contract: Contract) -> str:
    key = ts.key(contract.wire_name("category") or "")
    categories = [
        (
            ts.type_name(each.type_name),
            ts.comment(each.description),
            ts.literal(name),
            f"Extract<types.{_any_envelope(contract)}, {{ {key}: {ts.literal(name)} }}>",
        )
        for name, each in contract.categories.items()
    ]
    taken = {*_keywords(contract.envelope), "cause"}
    codes = [_code_class(contract, error, taken) for error in contract.errors.values()]
    return render_template("typescript/catalog.ts.jinja", categories=categories, codes=codes)


def _code_class(contract: Contract, error: Error, taken: set[str]) -> _CodeClass:
    """A detail that is named like an envelope field takes that field's option."""
    fields, kind = error.details.fields, "types._CodeOptions"
    if shadowed := [ts.literal(name) for name in _keywords(error.details) if name in taken]:
        kind = f"Omit<{kind}, {ts.union(shadowed)}>"
    if fields:
        own = ts.object_of(_option(each, "types.", required=each.required) for each in fields)
        kind += " & " + own.replace("\n", "\n  ")
    return _CodeClass(
        name=ts.type_name(error.type_name),
        doc=ts.comment(error.description, deprecated=error.deprecated),
        code=ts.literal(error.code),
        base=ts.type_name(contract.categories[error.category].type_name),
        parameter=f"options{'' if error.needs_details else '?'}: {kind}",
        argument="options as object" if shadowed else "options",
    )
