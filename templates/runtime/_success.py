"""Builds the result of a call that worked."""

from typing import Any

from ._contract import SUCCESS, SUCCESS_KEYWORDS
from ._envelope import wire
from ._json import to_json
from ._shapes import checker

_check = checker(SUCCESS)


def success(data: object, /, **fields: object) -> dict[str, Any]:
    """A success with `data` under the key "data", marked empty if that is None or has no items.

    The keywords are the success's fields: `success(rows, matches=len(rows))`.
    """
    found = to_json(data)
    result = wire(flag=False, empty=found in (None, "", [], {}))
    for keyword, value in fields.items():
        if value is not None:
            result[SUCCESS_KEYWORDS.get(keyword, keyword)] = to_json(value)
    if found is not None:
        result["data"] = found
    if problems := _check(result):
        raise ValueError(f"success() would break the contract: {problems[0]}")
    return result
