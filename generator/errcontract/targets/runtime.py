"""The `runtime` target: plain source that is copied, and the tables and classes that drive it."""

import importlib
from typing import NamedTuple

from errcontract import patterns
from errcontract.contract import FREE_FORM_ROLES, Contract, Error, Field, Json
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.rendering import render as render_template
from errcontract.rendering import sources
from errcontract.views import tables

_FOLDER = "python/runtime"
_LAYERS = ("_base", "_tables", "_envelope", "_classify", "_results", "_failures", "_recovery")
_COPIED = ("_*.py", *(f"{layer}/**/*.py" for layer in _LAYERS), "adapters/__init__.py")
_SHARED_BY_ADAPTERS = "adapters/_sdk_*.py"
_HOMES = {
    "Decision": "_base.policy",
    "FailureEvent": "_recovery.events",
    "Gathered": "_recovery.gather",
    "GuardMemory": "_recovery.memory",
    "Problem": "_base.checks",
    "Provider": "_results.providers",
    "Reading": "_results.read",
    "ToolFailure": "_failures.failure",
    "checkpoint": "_recovery.checkpoints",
    "classify": "_classify.causes",
    "classify_http": "_classify.http",
    "decide": "_results.decide",
    "dumps": "_results.dumps",
    "from_report": "_results.providers",
    "from_response": "_results.http",
    "gather": "_recovery.gather",
    "no_waiting": "_recovery.scope",
    "on_failure": "_recovery.events",
    "read": "_results.read",
    "recover": "_recovery.recover",
    "success": "_envelope.success",
    "to_http": "_results.http",
    "tool_result": "_results.providers",
    "validate": "_envelope.validate",
}
"""The module of each public name."""
_TYPING = {"Any", "Literal", "NotRequired", "TYPE_CHECKING", "TypedDict", "Unpack"}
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
    details_type: str
    """The name of the TypedDict of its details, if it has any."""
    has_message: bool
    rest: _Parameter
    """The `**` parameter that takes the envelope's fields."""


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The package, apart from its models, TypedDicts and adapters."""
    files = {
        **sources(_FOLDER, *_COPIED, _SHARED_BY_ADAPTERS),
        "__init__.py": _init(contract),
        **generated_modules(contract),
    }
    package = {f"{contract.name}/{name}": python.HEADER + text for name, text in files.items()}
    return {**package, f"{contract.name}/py.typed": ""}


def generated_modules(contract: Contract) -> dict[str, str]:
    """The modules that the copied source imports, by their paths within the package."""
    own = tables.contract_tables(contract, patterns.to_python)
    own["KEYWORDS"] = {python.attribute(f.symbol): f.name for f in contract.envelope.fields}
    own["SUCCESS_KEYWORDS"] = {python.attribute(f.symbol): f.name for f in contract.success.fields}
    files = {"_failures/catalog.py": _catalog(contract)}
    for path, stub in sources(f"{_FOLDER}/_tables", "*.pyi").items():
        name = path.removesuffix(".pyi")
        values = own if name == "contract" else _known(name)
        files[f"_tables/{name}.py"] = python.filled(stub, values)
    return files


def _known(name: str) -> dict[str, Json]:
    """The Python tables of one module of knowledge."""
    module = importlib.import_module(f"errcontract.knowledge.{name}")
    return {**module.COMMON, **module.PYTHON}


def _init(contract: Contract) -> str:
    classes = [python.class_name(each.type_name) for each in contract.categories.values()]
    classes += [python.class_name(each.type_name) for each in contract.errors.values()]
    doc = contract.description or "Raises, reads and recovers from failures."
    return render_template(
        f"{_FOLDER}/__init__.py.jinja",
        doc=python.docstring(doc, 0),
        # A code such as PROBLEM keeps its class's name, and the runtime's type gives way.
        homes={name: home for name, home in _HOMES.items() if name not in classes},
        classes=classes,
        version=python.string(contract.version or "0.0.0"),
    )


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
    used = [
        "TypedDict Unpack",
        *(each.annotation for each in parameters),
        *(c.rest.annotation for c in codes),
    ]
    if typed_dicts := _typed_dicts(contract):
        used += [
            "TYPE_CHECKING",
            *(kind for keys in typed_dicts.values() for kind in keys.values()),
        ]
    return render_template(
        f"{_FOLDER}/_failures/catalog.py.jinja",
        imports=python.imports(("typing", name) for name in python.names_in(used) & _TYPING),
        common=common,
        free=free,
        categories=categories,
        codes=codes,
        typed_dicts=typed_dicts,
    )


def _typed_dicts(contract: Contract) -> dict[str, dict[str, str]]:
    """For each object within any code's details, innermost first, the type of each key."""
    shapes = (shape for error in contract.errors.values() for shape in error.details.walk())
    return {
        python.class_name(shape.type_name): {
            python.string(each.name): _key_type(each) for each in shape.fields
        }
        for shape in shapes
        if shape.type_name
    }


def _key_type(field: Field) -> str:
    kind = python.annotation(field.shape, named=True)
    return kind if field.required else f"NotRequired[{kind}]"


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
    rest = "fields_" if "fields" in names else "fields"
    return _CodeClass(
        name=python.class_name(error.type_name),
        base=python.class_name(contract.categories[error.category].type_name),
        doc=python.docstring(error.description or f"The error {error.code}."),
        code=python.string(error.code),
        details=details,
        details_type=python.class_name(error.details.type_name),
        has_message="message" not in names,
        rest=_Parameter(rest, "", "Any" if names & keywords else "Unpack[_Fields]", False),
    )
