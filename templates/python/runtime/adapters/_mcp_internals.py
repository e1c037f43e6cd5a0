"""Every use of the MCP SDK's private parts. Look here first when a new version breaks a test."""

from typing import Any


def tool_manager(server: object) -> Any:
    """What runs a high-level server's tools, or None for any other object.

    Its `call_tool` still has a tool's exception and raw result, which middleware never sees.
    """
    return getattr(server, "_tool_manager", None)
