"""The `openapi` target: components that a service's own OpenAPI 3.1 document can refer to."""

import re

from errcontract.contract import Contract, Json
from errcontract.diagnostics import Report
from errcontract.rendering import NOTICE, json_text
from errcontract.views.problems import MEDIA_TYPE, Problems, Variant


def render(contract: Contract, report: Report) -> dict[str, str]:
    """A document with a schema and a response for each category and each code."""
    problems, envelope = Problems(contract), contract.envelope.type_name
    variants = [
        *map(problems.of_category, contract.categories.values()),
        *map(problems.of_code, contract.errors.values()),
    ]
    schemas = {_key(envelope): problems.schema()}
    for each in variants:
        schemas[_key(each["name"])] = {"allOf": [_reference(envelope)], **each["rules"]}
    about = {"description": contract.description} if contract.description else {}
    document = {
        "openapi": "3.1.0",
        "x-comment": NOTICE,
        "info": {"title": contract.name, "version": contract.version or "0.0.0", **about},
        "paths": {},
        "components": {
            "schemas": schemas,
            "responses": {_key(each["name"]): _response(each) for each in variants},
        },
    }
    return {"openapi.json": json_text(document)}


def _response(variant: Variant) -> dict[str, Json]:
    example = {"example": variant["example"]} if variant["example"] else {}
    return {
        "description": variant["description"],
        "x-status": variant["status"],
        **({"headers": variant["headers"]} if variant["headers"] else {}),
        "content": {MEDIA_TYPE: {"schema": _reference(variant["name"]), **example}},
    }


def _reference(type_name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{_key(type_name)}"}


def _key(type_name: str) -> str:
    """OpenAPI allows only ASCII in the name of a component. No type's own name has a dash."""
    return re.sub(r"[^A-Za-z0-9_]", lambda found: f"-{ord(found[0]):04x}", type_name)
