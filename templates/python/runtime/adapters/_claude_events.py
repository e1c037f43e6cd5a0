"""Claude's hook events and answers, in the contract's terms."""

import re
from collections.abc import Mapping
from typing import Any, Final

from .._tables.contract import GUARDS, IDEMPOTENT

EVENTS: Final = ("PreToolUse", "PostToolUse", "PostToolUseFailure")

_GUARDED = {guard["tool"] for guard in GUARDS}
"""The tools that guards name. None stands for a guard on every tool."""


def _as_claude_spells(name: str) -> str:
    return re.sub("[./]", "_", name)


def _matcher() -> str | None:
    if None in _GUARDED:
        return ".*"
    names = "|".join(sorted(_as_claude_spells(name) for name in _GUARDED if name))
    return f"^(mcp__.+__)?({names})$" if names else None


MATCHER = _matcher()
"""Selects the guarded tools, on any MCP server. None if the spec has no guards."""


def guarded_tool(event: Mapping[str, Any]) -> str | None:
    """The spec's name for an event's tool, or None if no guard concerns the event."""
    if event["hook_event_name"] not in EVENTS:
        return None
    called = _as_claude_spells(event["tool_name"])
    for tool in sorted(
        IDEMPOTENT if None in _GUARDED else filter(None, _GUARDED), key=len, reverse=True
    ):
        name = _as_claude_spells(tool)
        if called == name or (called.startswith("mcp__") and called.endswith(f"__{name}")):
            return str(tool)
    return called if None in _GUARDED else None


def outcome(event: Mapping[str, Any], tool: str) -> object:
    """The result of a finished call, as `read` takes it."""
    from .._envelope.unwrap import unwrap

    failed = event["hook_event_name"] == "PostToolUseFailure"
    result = {"isError": True, "error": event["error"]} if failed else event["tool_response"]
    # Only envelopes count against a tool that the spec does not know: a shell fails all the time.
    return result if tool in IDEMPOTENT or unwrap(result).structured else None


def denial(reason: str) -> dict[str, Any]:
    """The answer to PreToolUse that stops a call. The model is given the reason."""
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def breakdown(tool: str, error: Exception) -> str:
    """The reason for a denial when the guard itself is broken. It needs none of the runtime."""
    return (
        f"{tool} was not run, because its guard could not be checked "
        f"({type(error).__name__}: {error}). Do not call it again: escalate to a person."
    )
