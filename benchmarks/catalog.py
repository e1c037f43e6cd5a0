"""One catalog of any size, as a spec and as the equivalent JSON Schema for other generators."""

import json
from pathlib import Path
from typing import Any

import yaml

import errcontract

_STARTER = Path(__file__).resolve().parents[1] / "spec" / "errors.yaml"
_CATEGORIES = ("transient", "validation", "business", "permission")


def _details(number: int) -> dict[str, Any]:
    details = {
        f"subject_{number}": {"type": "string", "minLength": 1, "required": True},
        "count": {"type": "integer", "minimum": number, "required": True},
        "tags": {"type": "array", "items": {"type": "string"}},
    }
    return details | ({"level": {"type": "string", "enum": ["low", "high"]}} if number % 2 else {})


def write_spec(folder: Path, size: int) -> Path:
    """The starter spec with `size` codes, each with three or four typed details."""
    errors = {
        f"FAULT_{number}": {
            "category": _CATEGORIES[number % 4],
            "description": f"Fault number {number} of the catalog.",
            "message": f"{{subject_{number}}} failed {{count}} times",
            "details": _details(number),
        }
        for number in range(size)
    }
    catalog = yaml.dump({"errors": errors}, Dumper=yaml.CSafeDumper, sort_keys=False)
    path = folder / "errors.yaml"
    path.write_text(_STARTER.read_text("utf-8") + catalog * bool(size), "utf-8")
    return path


def write_schema(folder: Path, size: int) -> Path:
    """The same catalog as people write it by hand: a `oneOf` of codes that extend the envelope."""
    errcontract.generate(_STARTER, out=folder / "envelope", targets=["jsonschema"])
    schema = json.loads((folder / "envelope/schema/error.schema.json").read_text("utf-8"))
    definitions = {}
    for number in range(size):
        details = _details(number)
        required = [name for name, rule in details.items() if rule.pop("required", False)]
        own = {
            "code": {"type": "string", "const": f"FAULT_{number}"},
            "errorCategory": {"type": "string", "const": _CATEGORIES[number % 4]},
            "details": {"type": "object", "properties": details, "required": required},
        }
        extension = {"type": "object", "properties": own, "required": list(own)}
        definitions[f"Fault{number}"] = {"allOf": [{"$ref": "#/$defs/ToolError"}, extension]}
    if size:
        choices = [{"$ref": f"#/$defs/{name}"} for name in definitions]
        draft = {"$schema": schema.pop("$schema"), "title": "AnyError"}
        schema = {**draft, "oneOf": choices, "$defs": {"ToolError": schema, **definitions}}
    path = folder / "schema.json"
    path.write_text(json.dumps(schema), "utf-8")
    return path


def payload(number: int) -> dict[str, Any]:
    """A valid envelope of about 300 bytes with one of the catalog's codes."""
    return {
        "isError": True,
        "errorCategory": _CATEGORIES[number % 4],
        "isRetryable": True,
        "message": "The stock service did not answer in time",
        "code": f"FAULT_{number}",
        "details": {f"subject_{number}": "stock", "count": 10_000},
        "alternatives": ["Use the cached figures"],
        "attempted_query": {"sku": "K-1", "site": "north"},
    }
