"""The base of the tools' own payloads."""

from typing import Any

import pydantic
from pydantic import BaseModel, ConfigDict

from .wire_form import _key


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
