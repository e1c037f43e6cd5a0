"""Describes failures in an app's OpenAPI document."""

import copy
import json
from typing import Any

from .._results.http import MEDIA_TYPE
from ._fastapi_tables import BAD_REQUEST, PROBLEM

_SCHEMAS = "#/components/schemas/"
# FastAPI's own account of a 422. The first of these refers to the second.
_STOCK_SCHEMAS = ("HTTPValidationError", "ValidationError")
_STOCK_CONTENT = {"application/json": {"schema": {"$ref": _SCHEMAS + _STOCK_SCHEMAS[0]}}}


def by_status(variants: list[dict[str, Any]]) -> dict[int | str, dict[str, Any]]:
    """A response for each status of some variants. It has no `$ref`, so it fits any document."""
    groups: dict[int, list[dict[str, Any]]] = {}
    for each in variants:
        groups.setdefault(each["status"], []).append(each)
    # FastAPI says nothing of invalid requests once a route lists their status.
    groups.get(BAD_REQUEST["status"], []).append(BAD_REQUEST)
    return {status: _response(groups[status]) for status in sorted(groups)}


def correct_validation_responses(document: dict[str, Any]) -> None:
    """Replaces FastAPI's account of the answer to an invalid request, which is no longer true."""
    for item in document.get("paths", {}).values():
        for operation in item.values():
            listed = operation.get("responses", {}) if isinstance(operation, dict) else {}
            if listed.get("422", {}).get("content") == _STOCK_CONTENT:
                del listed["422"]
                listed.setdefault(str(BAD_REQUEST["status"]), _response([BAD_REQUEST]))
    schemas = document.get("components", {}).get("schemas", {})
    for name in _STOCK_SCHEMAS:
        if name not in schemas or f'"{_SCHEMAS}{name}"' in json.dumps(document, default=str):
            break
        del schemas[name]


def _response(variants: list[dict[str, Any]]) -> dict[str, Any]:
    schema = {**PROBLEM, "anyOf": [each["rules"] for each in variants]}
    del schema["title"]  # Generators of clients would make a class of that name for each route.
    examples = {each["name"]: {"value": each["example"]} for each in variants if each["example"]}
    response = {
        "description": "\n\n".join(dict.fromkeys(each["description"] for each in variants)),
        "headers": {name: rule for each in variants for name, rule in each["headers"].items()},
        "content": {MEDIA_TYPE: {"schema": schema, "examples": examples}},
    }
    return copy.deepcopy({key: value for key, value in response.items() if value})
