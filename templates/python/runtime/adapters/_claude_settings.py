"""The settings that make Claude Code run the command hook."""

import os
import shlex
import sys
from collections.abc import Collection
from typing import Any

from .._tables.contract import GUARDS, POLICY, TOOL_NAMES, TOOLS
from ._claude_events import BLOCK, EVENTS, MODULE, as_claude_spells

_EVERY_TOOL = ".*"


def settings() -> dict[str, Any]:
    """The hooks. The shell blocks a watched call even if Python cannot start."""
    hook = {"type": "command", "command": f"{command_line()} || exit {BLOCK}"}
    matchers = {event: _matcher(event) for event in EVENTS}
    groups = {event: [{"matcher": each, "hooks": [hook]}] for event, each in matchers.items()}
    return {"hooks": {event: groups[event] for event in EVENTS if matchers[event]}}


def command_line(*arguments: str, **variables: str) -> str:
    """A shell command that runs the hook's module from any folder, importing nothing from there."""
    variables["PYTHONPATH"] = os.path.abspath(__file__).rsplit(os.sep, MODULE.count(".") + 1)[0]
    assigned = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return " ".join([*assigned, shlex.join([sys.executable, "-P", "-m", MODULE, *arguments])])


def _matcher(event: str) -> str:
    """Selects as few tools as it can, because each event that it selects starts a process.

    Those are the tools that may be blocked or held, and after a success those that lift a hold.
    """
    guarded = {guard["tool"] for guard in GUARDS}
    if None in guarded:
        return _EVERY_TOOL
    writers = [name for name, tool in TOOLS.items() if not tool["idempotent"]]
    any_mcp_tool = POLICY["undeclared"] == "unsafe"
    watched = {*guarded, *writers}
    if event == "PostToolUse":
        if any_mcp_tool or not all(TOOLS[name]["check_with"] for name in writers):
            return _EVERY_TOOL
        watched.update(*(TOOLS[name]["check_with"] for name in writers))
    patterns = [_ends_in(watched)] if watched else []
    return "|".join([*patterns, "^mcp__"] if any_mcp_tool else patterns)


def _ends_in(tools: Collection[str | None]) -> str:
    """A pattern for these tools under any name and prefix, as Claude spells them."""
    names = {as_claude_spells(name) for name in TOOL_NAMES if TOOL_NAMES[name] in tools}
    return f"(^|[_-])({'|'.join(sorted(names))})$"
