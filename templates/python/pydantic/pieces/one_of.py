"""An enum of anything but strings, which `Literal` alone compares too loosely."""

from typing import Any

import pydantic

from .equality import _equal_choice


def _one_of(*choices: Any) -> pydantic.BeforeValidator:
    return pydantic.BeforeValidator(lambda value: _equal_choice(value, choices))
