"""Equality of JSON values."""

import json
from typing import Any


def _equal_choice(value: Any, choices: tuple[Any, ...]) -> Any:
    """A copy of the choice that equals a value."""
    for choice in choices:
        if _equal(choice, value):
            return json.loads(json.dumps(choice))
    raise ValueError(f"must be one of {json.dumps(choices)}")


def _equal(left: Any, right: Any) -> bool:
    """Compares as JSON does: 1.0 is 1, but true is not."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_equal(left[key], right[key]) for key in left)
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)
