"""The base of the envelope, the success and their parts."""

from typing import TYPE_CHECKING, Any

import pydantic
from pydantic import BaseModel, ConfigDict

from .wire_form import _from_arguments, _refuse_null, _without_absent
from .wire_schema import _correct_schema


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
        json_schema_extra=lambda schema, model: _correct_schema(schema, model),
    )

    if not TYPE_CHECKING:

        def __init__(self, /, **arguments):
            super().__init__(**_from_arguments(type(self), arguments))

        # The only private part of pydantic in use: it keeps wire data out of this constructor.
        __init__.__pydantic_base_init__ = True

    @pydantic.model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        return _refuse_null(cls, data)

    # With a return type, pydantic would show that in place of the model's JSON Schema.
    @pydantic.model_serializer(mode="wrap")
    def _write(self, write: Any, info: Any):  # type: ignore[no-untyped-def]
        return _without_absent(self, write(self), by_name=info.by_alias is False)
