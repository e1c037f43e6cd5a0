"""Identifiers from wire names, the same for every language. Reserved words are each language's."""

import re
import unicodedata
from functools import cache

FIXED_TYPES = frozenset(
    {"DataResult", "EmptyResult", "ErrorCategory", "ErrorCode", "ToolFailure", "ToolResult"}
)
"""Types that every contract generates, so a spec cannot name another like them."""

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name)
    kept = "".join(char if f"x{char}".isidentifier() else "_" for char in plain)
    return [word for word in _HUMP.sub("_", kept).lower().split("_") if word]


@cache
def snake(name: str) -> str:
    """`retry-after` and `retryAfter` give `retry_after`; `2fa` gives `n_2fa`."""
    joined = "_".join(_words(name)) or "unnamed"
    return joined if joined.isidentifier() else f"n_{joined}"


@cache
def pascal(name: str) -> str:
    """`REFUND_OVER_CAP` gives `RefundOverCap`."""
    return "".join(word.capitalize() for word in snake(name).split("_"))


@cache
def camel(name: str) -> str:
    """`partial_results` gives `partialResults`."""
    first, *rest = snake(name).split("_")
    return first + "".join(word.capitalize() for word in rest)


def union_name(envelope_name: str) -> str:
    """Names the union of an envelope's types, one for each code."""
    return f"Any{envelope_name}"
