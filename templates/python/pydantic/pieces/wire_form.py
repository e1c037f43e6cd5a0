"""What differs between a model in Python and on the wire: its keys, and the meaning of None."""

from functools import cache
from typing import Any, Literal, get_args, get_origin

import pydantic
from pydantic import BaseModel

from .markers import _NULLABLE


def _key(model: type[BaseModel], name: str) -> str:
    alias = model.model_fields[name].alias
    return name if alias is None else alias


@cache
def _never_null(model: type[BaseModel]) -> frozenset[str]:
    """The keys of a model's fields for which None means absent."""
    fields = model.model_fields.items()
    optional = ((name, field) for name, field in fields if not field.is_required())
    return frozenset(
        _key(model, name) for name, field in optional if _NULLABLE not in field.metadata
    )


def _from_arguments(model: type[BaseModel], arguments: dict[str, Any]) -> dict[str, Any]:
    """Keyword arguments as wire data. A required field with one value fills itself in."""
    fields = model.model_fields
    data = {
        _key(model, name): get_args(field.annotation)[0]
        for name, field in fields.items()
        if field.is_required() and get_origin(field.annotation) is Literal
        if len(get_args(field.annotation)) == 1
    }
    for name, value in arguments.items():
        key = _key(model, name) if name in fields else name
        if value is not None or key not in _never_null(model):
            data[key] = value
    return data


def _refuse_null(model: type[BaseModel], data: Any) -> Any:
    if isinstance(data, dict):
        for key, value in data.items():
            if value is None and key in _never_null(model):
                raise _invalid(model.__name__, (key,), value, "leave the key out instead of null")
    return data


def _without_absent(instance: BaseModel, data: dict[str, Any], *, by_name: bool) -> dict[str, Any]:
    model = type(instance)
    for name, field in model.model_fields.items():
        if getattr(instance, name) is None and not field.is_required():
            key = _key(model, name)
            if key in _never_null(model) or name not in instance.model_fields_set:
                data.pop(name if by_name else key, None)
    return data


def _invalid(title: str, path: tuple[str, ...], value: Any, why: str) -> pydantic.ValidationError:
    error: Any = {"type": "value_error", "loc": path, "input": value, "ctx": {"error": why}}
    return pydantic.ValidationError.from_exception_data(title, [error])
