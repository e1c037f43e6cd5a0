"""JSON Schema's integer, which 1.0 is too."""

from typing import Annotated, Any

import pydantic


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


_Integer = Annotated[int, pydantic.BeforeValidator(_whole)]
