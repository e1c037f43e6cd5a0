"""Pieces of `models.py`. Each is copied into it only where the contract needs that piece."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

import pydantic
from pydantic import BaseModel, ConfigDict

from ..runtime._base.checks import _identity, _is_date_time

_FIXED: Any = ...
"""Stands for the default of a field with one value: required on the wire, but not in Python."""

_NULLABLE = object()
"""Marks an optional field for which null is a value, and not the same as absent."""


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


_Integer = Annotated[int, pydantic.BeforeValidator(_whole)]


def _date_time(text: str) -> str:
    if not _is_date_time(text):
        raise ValueError("must be an RFC 3339 date-time")
    return text


_DATED = pydantic.AfterValidator(_date_time)


def _one_of(*choices: Any) -> pydantic.BeforeValidator:
    """Takes a value that equals a choice as JSON does: 1.0 is 1, but true is not."""

    def check(value: Any) -> Any:
        for choice in choices:
            if _identity(choice) == _identity(value):
                return json.loads(json.dumps(choice))
        raise ValueError(f"must be one of {json.dumps(choices)}")

    return pydantic.BeforeValidator(check)


def _invalid(title: str, path: tuple[str, ...], value: Any, why: str) -> pydantic.ValidationError:
    error: Any = {"type": "value_error", "loc": path, "input": value, "ctx": {"error": why}}
    return pydantic.ValidationError.from_exception_data(title, [error])


@cache
def _never_null(model: type[BaseModel]) -> frozenset[str]:
    """The keys of a model's fields for which None means absent."""
    fields = model.model_fields.items()
    optional = ((name, field) for name, field in fields if not field.is_required())
    return frozenset(
        _key(model, name) for name, field in optional if _NULLABLE not in field.metadata
    )


def _key(model: type[BaseModel], name: str) -> str:
    alias = model.model_fields[name].alias
    return name if alias is None else alias


class _Model(BaseModel):
    """Reads and writes the wire form. Attributes and keyword arguments are snake_case."""

    model_config = ConfigDict(
        strict=True,
        extra="allow",
        allow_inf_nan=False,
        regex_engine="python-re",
        serialize_by_alias=True,
        ser_json_inf_nan="strings",
        protected_namespaces=(),
        defer_build=True,
    )

    if not TYPE_CHECKING:

        def __init__(self, /, **values):
            model, fields = type(self), type(self).model_fields
            data = {
                _key(model, name): get_args(field.annotation)[0]
                for name, field in fields.items()
                if field.is_required() and get_origin(field.annotation) is Literal
                if len(get_args(field.annotation)) == 1
            }
            for name, value in values.items():
                key = _key(model, name) if name in fields else name
                if value is not None or key not in _never_null(model):
                    data[key] = value
            super().__init__(**data)

        # Keeps pydantic from sending wire data through the constructor above.
        __init__.__pydantic_base_init__ = True

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_null(cls, data: Any) -> Any:
        for key, value in data.items() if isinstance(data, dict) else ():
            if value is None and key in _never_null(cls):
                raise _invalid(cls.__name__, (key,), value, "leave the key out instead of null")
        return data

    # With a return type, pydantic would show that in place of the model's JSON Schema.
    @pydantic.model_serializer(mode="wrap")
    def _leave_out_absent(self, write: Any, info: Any):  # type: ignore[no-untyped-def]
        model, data = type(self), write(self)
        for name, field in model.model_fields.items():
            if getattr(self, name) is None and not field.is_required():
                key = _key(model, name)
                if key in _never_null(model) or name not in self.model_fields_set:
                    data.pop(name if info.by_alias is False else key, None)
        return data


class _Payload(BaseModel):
    """A tool's own data. Unknown keys are kept, and a field that was never set is not written."""

    model_config = ConfigDict(
        extra="allow",
        regex_engine="python-re",
        serialize_by_alias=True,
        validate_by_name=True,
        protected_namespaces=(),
        defer_build=True,
    )

    @pydantic.model_serializer(mode="wrap")
    def _leave_out_unset(self, write: Any, info: Any):  # type: ignore[no-untyped-def]
        data = write(self)
        for name in type(self).model_fields.keys() - self.model_fields_set:
            if getattr(self, name) is None:
                data.pop(name if info.by_alias is False else _key(type(self), name), None)
        return data


def _finite(text: str) -> float:
    number = float(text)
    if number - number != 0:
        raise ValueError(f"{text} is not a finite number")
    return number


def _loads(text: str | bytes) -> Any:
    """JSON text as data. A lone surrogate, which pydantic cannot hold, becomes U+FFFD."""
    try:
        data = json.loads(text, parse_float=_finite, parse_constant=_finite)
        if isinstance(text, str) and not re.search(r"\\u[dD]|[\ud800-\udfff]", text):
            return data
        return json.loads(
            re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(data, ensure_ascii=False))
        )
    except (ValueError, RecursionError) as error:
        raise _invalid("JSON", (), text, str(error)) from None


def _text_at(data: Any, key: str) -> str | None:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, str) else None


def _with_known_category(
    data: Any, key: str, known: Callable[[str], object], fallback: str, detail_key: str | None
) -> Any:
    """Data with an unknown category read as the fallback, and its name kept as the detail."""
    name = _text_at(data, key)
    if name is None:
        return data
    try:
        known(name)
    except ValueError:
        detail = _text_at(data, detail_key) if detail_key is not None else None
        named = {} if detail_key is None else {detail_key: f"{name}: {detail}" if detail else name}
        return {**data, key: fallback, **named}
    return data


def _check_code(error: BaseModel, code: str | None, models: dict[str, Any], context: Any) -> None:
    """Holds an envelope of the general class to the category and details of its code."""
    if code is None or context == "tolerant":
        return
    if code not in models:
        raise ValueError(f"{code!r} is not in the catalog")
    if not isinstance(error, models[code]):
        models[code].model_validate(error.model_dump(mode="json"))
