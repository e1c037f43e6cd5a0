"""Enforces the guards in Claude Code and the Claude Agent SDK.

Run as a module, it is the command hook, which needs no SDK. `--help` shows its other commands.
The hook starts for every watched call, so all that it can do without is imported late.
"""

import sys
from typing import TYPE_CHECKING, Any

from .._envelope.guarded import is_guarded
from .._tables.contract import GUARDS, POLICY, TOOLS
from ._claude_events import as_claude_spells, breakdown, denial, outcome, tool_of

if TYPE_CHECKING:
    from claude_agent_sdk import HookMatcher, SdkMcpTool
    from claude_agent_sdk.types import HookEvent

    from .._recovery.memory import GuardMemory

__all__ = ["hooks", "wrap"]

_wrapped: set[str] = set()
"""The tools that `wrap` runs. They report their own failures, so the hooks do not."""


def hooks(memory: "GuardMemory | None" = None) -> "dict[HookEvent, list[HookMatcher]]":
    """The guards as callbacks: `ClaudeAgentOptions(hooks=hooks())`.

    A conversation is a `session_id`. Pass a `memory` of your own to be able to lift a block.
    """
    from ._sdk_versions import too_old

    if problem := too_old("claude-agent-sdk"):
        raise ImportError(problem)
    from claude_agent_sdk import HookMatcher

    from .._recovery.memory import GuardMemory
    from .._recovery.reporting import report_outcome
    from .._results.dumps import dumps

    guards = memory or GuardMemory()
    unrecorded: dict[tuple[Any, str], Exception] = {}

    async def before(event: Any, tool_use_id: str | None, context: Any) -> Any:
        tool, arguments = tool_of(event), event.get("tool_input")
        try:
            if error := unrecorded.get((event["session_id"], tool)):
                return denial(breakdown(tool, error))
            refusal = guards.check(tool, conversation=event["session_id"], arguments=arguments)
            return {} if refusal is None else denial(dumps(refusal))
        except Exception as error:
            return denial(breakdown(tool, error)) if is_guarded(tool) else {}

    async def after(event: Any, tool_use_id: str | None, context: Any) -> Any:
        tool, arguments = tool_of(event), event.get("tool_input")
        try:
            if (reading := outcome(event)) is None:
                return {}
            session = event["session_id"]
            failure = guards.record(tool, reading, conversation=session, arguments=arguments)
        except Exception as error:
            if is_guarded(tool):
                unrecorded[event.get("session_id"), tool] = error
            raise
        if failure and event["tool_name"].split("__", 2)[-1] not in _wrapped:
            report_outcome(tool, failure, arguments)
        return {}

    if not (GUARDS or TOOLS or POLICY["undeclared"] == "unsafe"):
        return {}
    return {
        "PreToolUse": [HookMatcher(".*", [before], on_failure="block")],
        "PostToolUse": [HookMatcher(".*", [after])],
        "PostToolUseFailure": [HookMatcher(".*", [after])],
    }


def wrap(tool: "SdkMcpTool[Any]") -> "SdkMcpTool[Any]":
    """An in-process tool that retries what is safe, and fails with an envelope.

    Put `@wrap` above the SDK's `@tool`.
    """
    from dataclasses import replace

    from .._failures.failure import ToolFailure
    from .._recovery.call import Call

    _wrapped.add(as_claude_spells(tool.name))

    async def handler(arguments: Any) -> dict[str, Any]:
        call = Call(tool.name, arguments, hints=tool.annotations)
        try:
            return await call.run_async(lambda: tool.handler(arguments))
        except ToolFailure as failure:
            return {"content": [{"type": "text", "text": str(failure)}], "is_error": True}

    return replace(tool, handler=handler)


if __name__ == "__main__":
    from ._claude_command import main

    sys.exit(main(sys.argv[1:]))
