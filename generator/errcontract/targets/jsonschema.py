"""The `jsonschema` target: self-contained schemas of the envelope and of any result."""

from errcontract.contract import Contract, Json
from errcontract.diagnostics import Report
from errcontract.rendering import NOTICE, json_text
from errcontract.views import schema


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The two schemas."""
    error_name, success_name = contract.envelope.type_name, contract.success.type_name
    error = schema.error_schema(contract)
    result = {
        "type": "object",
        "anyOf": [{"$ref": "#/$defs/success"}, {"$ref": "#/$defs/error"}],
        "$defs": {
            "success": {"title": success_name, **schema.success_schema(contract)},
            "error": {"title": error_name, **error},
        },
    }
    return {
        "error.schema.json": _document(contract, error_name, error),
        "result.schema.json": _document(contract, "ToolResult", result),
    }


def _document(contract: Contract, title: str, body: dict[str, Json]) -> str:
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$comment": NOTICE}
    about = {"description": contract.description} if contract.description else {}
    return json_text({**head, "title": title, **about, **body})
