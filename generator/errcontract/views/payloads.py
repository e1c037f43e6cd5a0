"""Python classes for the tools' own payloads, written by datamodel-code-generator."""

import ast
import json
import re
import warnings
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from errcontract import names, patterns
from errcontract.contract import Contract, Json, Payload
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.views import subschemas

Kind = Literal["pydantic", "typeddict"]

# Only these reach the other generator, so no extension of its own can put code into the output.
_KEPT = frozenset(
    {"type", "enum", "const", "description", "default", "$ref", "allOf", "anyOf", "oneOf"}
    | {"properties", "required", "additionalProperties", "items", "minItems", "maxItems"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minLength", "maxLength", "pattern"}
)
# Without the first, the second would refuse values that the schema allows.
_DEPENDENT = {"patternProperties": "additionalProperties", "prefixItems": "items"}
_DEFINED = re.compile(r"^(?:class )?(\w+)(?:\(|:| =)", re.MULTILINE)
_SETTINGS: dict[str, Any] = {
    "input_file_type": "jsonschema",
    "target_python_version": "3.11",
    "formatters": ["builtin"],
    "builtin_format_line_length": python.WIDTH,
    "disable_timestamp": True,
    "allow_remote_refs": False,
    "strict_refs": True,
    "skip_root_model": True,
    "disable_future_imports": True,
    "use_double_quotes": True,
    "use_schema_description": True,
    "use_field_description": True,
    "use_single_line_docstring": True,
    "enum_field_as_literal": "all",
    "naming_strategy": "full-path",
}
_BY_KIND: dict[Kind, dict[str, Any]] = {
    "pydantic": {
        "output_model_type": "pydantic_v2.BaseModel",
        "base_class": "_local._Payload",
        "strict_types": ["str", "int", "float", "bool"],
        "use_annotated": True,
        "field_constraints": True,
        "snake_case_field": True,
    },
    "typeddict": {
        "output_model_type": "typing.TypedDict",
        "special_field_name_prefix": "",
        "use_closed_typed_dict": False,
    },
}


class Classes(NamedTuple):
    """Source without its imports, those as module and name, and the names that it gives users."""

    source: str = ""
    imports: tuple[tuple[str, str], ...] = ()
    names: tuple[str, ...] = ()


def payload_classes(
    contract: Contract, kind: Kind, taken: Collection[str], report: Report
) -> Classes:
    """A class for each payload and each schema that one refers to. None has a `taken` name."""
    payloads = [each for tool in contract.tools.values() for each in tool.payloads]
    definitions: dict[str, Json] = {}
    for payload in payloads:
        root = dict(payload.schema)
        for name, schema in {**root.pop("$defs", {}), payload.type_name: root}.items():
            definitions[python.class_name(name)] = _reduced(schema, payload, report)
    if not payloads:
        return Classes()
    try:
        source = _generate(definitions, kind, taken)
        tree = ast.parse(source)
    except Exception as error:
        message = f"no classes could be made for the tools' schemas: {error}"
        report.error("schema", payloads[0].at, message, "simplify the schema that it names")
        return Classes()
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    body = source.split("\n")[max((node.end_lineno or 0 for node in imports), default=2) :]
    return Classes(
        "\n".join(body).strip(),
        tuple(
            (node.module, f"{alias.name} as {alias.asname}" if alias.asname else alias.name)
            for node in imports
            for alias in node.names
            if node.module and node.module != "_local"
        ),
        tuple(name for name in _DEFINED.findall(source) if name in definitions),
    )


def _generate(definitions: dict[str, Json], kind: Kind, taken: Collection[str]) -> str:
    from datamodel_code_generator import generate  # Slow to import, and most runs do without.

    def class_name(wanted: str) -> str:
        if wanted in definitions:
            return wanted
        name = python.class_name(names.pascal(wanted))
        return f"{name}Payload" if name in taken else name

    with warnings.catch_warnings(action="ignore"):
        text = json.dumps({"$defs": definitions})
        return str(
            generate(text, custom_class_name_generator=class_name, **_SETTINGS, **_BY_KIND[kind])
        )


def _reduced(given: Json, payload: Payload, report: Report) -> Json:
    """A schema with only the keywords that the classes keep. Other rules get a warning."""
    if not isinstance(given, dict):
        return given
    schema = {key: value for key, value in given.items() if key in _KEPT}
    for key in given.keys() & _DEPENDENT.keys():
        schema.pop(_DEPENDENT[key], None)
    if "$ref" in schema:
        schema["$ref"] = "#/$defs/" + python.class_name(schema["$ref"].rpartition("/")[2])
    if "description" in schema:
        schema["description"] = python.visible(schema["description"])
    if "pattern" in schema:
        try:
            schema["pattern"] = patterns.to_python(schema["pattern"])
        except patterns.PatternError:
            del schema["pattern"]
    for key in sorted((given.keys() & subschemas.ASSERTIONS) - schema.keys()):
        message = f"the Python classes of {payload.type_name} do not enforce {key!r}"
        report.warning("not-enforced", payload.at, message, "check it in the tool itself")
    return subschemas.map_children(schema, lambda each: _reduced(each, payload, report))
