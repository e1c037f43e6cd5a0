"""Corrects the JSON Schema that pydantic makes of a model."""

from typing import Any

from pydantic import BaseModel

from .wire_form import _never_null


def _correct_schema(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Makes `model_json_schema` say what the model takes: JSON Schema's keywords, and no null."""
    for key, rule in schema.get("properties", {}).items():
        if key in _never_null(model):
            rule.pop("default", None)
            choices = [each for each in rule.pop("anyOf", ()) if each != {"type": "null"}]
            if len(choices) == 1:
                rule.update(choices[0] | rule)
            elif choices:
                rule["anyOf"] = choices
        _rename_bounds(rule)


def _rename_bounds(rule: Any) -> None:
    if isinstance(rule, dict):
        for argument, keyword in (("ge", "minimum"), ("le", "maximum")):
            if argument in rule:
                rule[keyword] = rule.pop(argument)
        for inner in (rule.get("items"), rule.get("additionalProperties"), *rule.get("anyOf", ())):
            _rename_bounds(inner)
