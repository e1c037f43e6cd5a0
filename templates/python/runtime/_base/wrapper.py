"""The type of a row in the table of wrappers."""

from typing import TypedDict


class Wrapper(TypedDict):
    """The whole shape of what a protocol or an SDK puts around a result."""

    holds: str
    """The key of the result."""
    needs: dict[str, str]
    """By key: a JSON type, `blocks`, `some blocks`, `=TEXT`, `given` (not null) or `any`."""
    may_have: list[str] | None
    """The other keys that it may have. None allows any."""
