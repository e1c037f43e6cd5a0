"""The fields that the spec gives a failure of a category or a code."""

import re
from collections.abc import Mapping
from typing import Any

from .._base.json_values import as_text, to_json
from .._tables.contract import CATEGORIES, ERRORS
from .roles import Envelope, wire

_PLACEHOLDER = r"\{\{|\}\}|\{([^{}]*)\}"


def defaults(
    category: str,
    code: str | None,
    details: Mapping[str, Any],
    *,
    has_partial_results: bool = False,
) -> Envelope:
    """A failure's fields before its author adds any. The details fill in the code's message.

    Partial results show that work was done, so the code's `effect: none` does not hold for them.
    """
    if code is None:
        return wire(flag=True, category=category, retryable=CATEGORIES[category]["retryable"])
    error = ERRORS[code]
    effect = error.get("effect")
    required = error.get("details", {}).get("required", ())
    given = to_json(
        {k: value for k, value in details.items() if value is not None or k in required}
    )

    def fill(found: re.Match[str]) -> str:
        if found[1] is None:  # A doubled brace stands for one.
            return found[0][0]
        return as_text(given[found[1]])

    return wire(
        flag=True,
        category=error["category"],
        retryable=error["retryable"],
        message=re.sub(_PLACEHOLDER, fill, error["message"]),
        code=code,
        effect=None if has_partial_results and effect == "none" else effect,
        details=given or None,
        alternatives=list(error.get("alternatives", ())) or None,
    )
