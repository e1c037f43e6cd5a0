"""Builds the result of a call that worked."""

from typing import Any

from .._base.checks import checker
from .._base.json_values import to_json
from .._tables.contract import SUCCESS, SUCCESS_KEYWORDS
from .roles import wire

check_success = checker(SUCCESS)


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
    if problems := check_success(result):
        raise ValueError(f"success() would break the contract: {problems[0]}")
    return result
