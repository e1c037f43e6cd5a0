"""The `runtime` target: plain source that is copied, and the tables and classes that drive it."""

from typing import NamedTuple

from errcontract import patterns
from errcontract.contract import FREE_FORM_ROLES, Contract, Error, Field, Json
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.rendering import render as render_template
from errcontract.rendering import sources
from errcontract.views import rules, tables

_HOMES = {
    "GuardMemory": "_guards",
    "ToolFailure": "_failure",
    "classify": "_classify",
    "classify_http": "_http",
    "decide": "_decide",
    "dumps": "_dumps",
    "from_report": "_providers",
    "gather": "_gather",
    "no_waiting": "_recover",
    "read": "_read",
    "recover": "_recover",
    "success": "_success",
    "tool_result": "_providers",
    "validate": "_validate",
}
_TABLE_TYPES: dict[type, str] = {str: "str", list: "list[Any]", dict: "dict[str, Any]"}
_TYPING = {"Any", "Literal", "TypedDict", "Unpack"}
_SET_BY_CLASS = ("flag", "category", "message")


class _Parameter(NamedTuple):
    name: str
    wire: str
    annotation: str
    required: bool


class _CodeClass(NamedTuple):
    name: str
    base: str
    doc: str
    code: str
    details: list[_Parameter]
    has_message: bool
    rest: str


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The package, apart from its models, TypedDicts and adapters."""
    known = tables.contract_tables(contract, patterns.to_python)
    known["KEYWORDS"] = {python.attribute(f.symbol): f.name for f in contract.envelope.fields}
    known["SUCCESS_KEYWORDS"] = {
        python.attribute(f.symbol): f.name for f in contract.success.fields
    }
    classes = [python.class_name(each.type_name) for each in contract.categories.values()]
    classes += [python.class_name(each.type_name) for each in contract.errors.values()]
    files = {
        **sources("runtime", ".py"),
        "__init__.py": render_template(
            "runtime/__init__.py.jinja",
            doc=python.docstring(
                contract.description or "Raises, reads and recovers from failures.", 0
            ),
            homes=_HOMES,
            classes=classes,
        ),
        "_contract.py": _tables("The contract, as the tables that drive this package.", known),
        "_rules.py": _tables(
            "What is known about other people's failures and secrets.", rules.COMMON | rules.PYTHON
        ),
        "_catalog.py": _catalog(contract),
    }
    package = {f"{contract.name}/{name}": python.HEADER + text for name, text in files.items()}
    return {**package, f"{contract.name}/py.typed": ""}


def _tables(doc: str, data: dict[str, Json]) -> str:
    rows = []
    for name, value in data.items():
        lead = f"{name}: {_TABLE_TYPES[type(value)]} = "
        rows.append(lead + python.table(value, lead=len(lead)))
    return render_template("runtime/tables.py.jinja", doc=doc, rows=rows)


def _catalog(contract: Contract) -> str:
    fields = [each for each in contract.envelope.fields if each.role not in _SET_BY_CLASS]
    of_code = [each for each in fields if each.role in ("code", "details")]
    common = [_keyword(each) for each in fields if each not in of_code]
    free = [_keyword(each) for each in of_code if not (contract.errors and each.role == "code")]
    taken = {each.name for each in common}
    codes = [_code_class(contract, error, taken) for error in contract.errors.values()]
    categories = [
        {
            "name": python.class_name(each.type_name),
            "doc": python.docstring(each.description or f"A failure of the category {name}."),
            "wire": python.string(name),
        }
        for name, each in contract.categories.items()
    ]
    parameters = [*common, *free, *(each for code in codes for each in code.details)]
    used = ["TypedDict Unpack", *(each.annotation for each in parameters), *(c.rest for c in codes)]
    return render_template(
        "runtime/_catalog.py.jinja",
        imports=python.imports(("typing", name) for name in python.names_in(used) & _TYPING),
        common=common,
        free=free,
        categories=categories,
        codes=codes,
    )


def _keyword(field: Field) -> _Parameter:
    """An envelope field as a keyword. None leaves it out."""
    anything = field.role in FREE_FORM_ROLES
    kind = "Any" if anything else python.annotation(field.shape, named=False)
    kind = kind if kind == "Any" or kind.endswith("None") else f"{kind} | None"
    return _Parameter(python.attribute(field.symbol), python.string(field.name), kind, False)


def _code_class(contract: Contract, error: Error, keywords: set[str]) -> _CodeClass:
    details = []
    for field in error.details.fields:
        parameter = _keyword(field)
        if field.required:
            kind = python.annotation(field.shape, named=False)
            parameter = parameter._replace(annotation=kind, required=True)
        details.append(parameter)
    names = {each.name for each in details}
    rest = "fields" + "_" * ("fields" in names)
    return _CodeClass(
        name=python.class_name(error.type_name),
        base=python.class_name(contract.categories[error.category].type_name),
        doc=python.docstring(error.description or f"The error {error.code}."),
        code=python.string(error.code),
        details=details,
        has_message="message" not in names,
        rest=f"{rest}: {'Any' if names & keywords else 'Unpack[_Fields]'}",
    )
