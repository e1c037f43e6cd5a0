"""The type of the envelope's details."""

from typing import TYPE_CHECKING, Any

import pydantic

if TYPE_CHECKING:  # So that each code can give its details a class.
    _Details = Any
else:
    _Details = pydantic.SerializeAsAny[dict[str, Any]]
