"""Tells when an MCP request got no answer."""

import re

from .libraries import class_names

_LOST = frozenset(
    {
        "mcp.ConnectionClosedError",
        "mcp.RequestTimeoutError",
        "anyio.BrokenResourceError",
        "anyio.ClosedResourceError",
    }
)
_LOST_CODES = (-32000, -32001, 408)


def rpc_code(error: BaseException | None) -> object:
    """The JSON-RPC code of an MCP error, of either major version."""
    return getattr(getattr(error, "error", None), "code", None)


def answer_was_lost(error: BaseException) -> bool:
    """Whether an MCP request was cut off or timed out, so that its outcome is not known."""
    if _LOST.intersection(class_names(error)):
        return True
    # These codes are open to any server's own use, so the text has to agree.
    return rpc_code(error) in _LOST_CODES and bool(re.search("(?i)closed|timed out", str(error)))
