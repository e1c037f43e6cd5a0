"""Enforces the spec's guards in Claude Code and the Claude Agent SDK.

Run as a module, it is the command hook, which needs no SDK. `--help` shows its other commands.
The hook starts for every guarded call, so all that it can do without is imported late.
"""

import sys
from typing import TYPE_CHECKING, Any

from ._claude_events import EVENTS, MATCHER, breakdown, denial, guarded_tool, outcome

if TYPE_CHECKING:
    from claude_agent_sdk import HookMatcher, SdkMcpTool
    from claude_agent_sdk.types import HookEvent

    from .._recovery.memory import GuardMemory

__all__ = ["hooks", "wrap"]


def hooks(memory: "GuardMemory | None" = None) -> "dict[HookEvent, list[HookMatcher]]":
    """The guards as callbacks: `ClaudeAgentOptions(hooks=hooks())`.

    A conversation is a `session_id`. Pass a `memory` of your own to be able to lift a block.
    """
    from claude_agent_sdk import HookMatcher

    from .._recovery.memory import GuardMemory
    from .._results.dumps import dumps

    guards = memory or GuardMemory()
    unrecorded: dict[tuple[Any, str], Exception] = {}

    async def callback(event: Any, tool_use_id: str | None, context: Any) -> Any:
        tool, session = guarded_tool(event), event.get("session_id")
        if tool is None:
            return {}
        if event["hook_event_name"] != "PreToolUse":
            try:
                guards.record(tool, outcome(event, tool), conversation=session)
            except Exception as error:
                unrecorded[session, tool] = error
                raise
            return {}
        if (session, tool) in unrecorded:
            return denial(breakdown(tool, unrecorded[session, tool]))
        try:
            refusal = guards.check(tool, conversation=event["session_id"])
            return {} if refusal is None else denial(dumps(refusal))
        except Exception as error:
            return denial(breakdown(tool, error))

    if MATCHER is None:
        return {}
    matchers = {name: [HookMatcher(MATCHER, [callback])] for name in EVENTS}
    matchers["PreToolUse"][0].on_failure = "block"
    return {name: matchers[name] for name in EVENTS}


def wrap(tool: "SdkMcpTool[Any]") -> "SdkMcpTool[Any]":
    """An in-process tool that retries what is safe, and fails with an envelope.

    Put `@wrap` above the SDK's `@tool`.
    """
    from dataclasses import replace

    from .._failures.failure import ToolFailure
    from .._recovery.call import Call, is_idempotent

    async def handler(arguments: Any) -> dict[str, Any]:
        call = Call(tool.name, arguments, is_idempotent(tool.name, tool.annotations))
        try:
            return await call.run_async(lambda: tool.handler(arguments))
        except ToolFailure as failure:
            return {"content": [{"type": "text", "text": str(failure)}], "is_error": True}

    return replace(tool, handler=handler)


if __name__ == "__main__":
    from ._claude_command import main

    sys.exit(main(sys.argv[1:]))
