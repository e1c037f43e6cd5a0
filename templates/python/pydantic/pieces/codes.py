"""The rule that ties a code to its category and details."""

from typing import Any

from pydantic import BaseModel


def _check_code(error: BaseModel, code: str | None, models: dict[str, Any], context: Any) -> None:
    """Holds an envelope of the general class to the category and details of its code."""
    if code is None or context == "tolerant":
        return
    if code not in models:
        raise ValueError(f"{code!r} is not in the catalog")
    if not isinstance(error, models[code]):
        models[code].model_validate(error.model_dump(mode="json"))
