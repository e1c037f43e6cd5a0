"""Puts the tools of an OpenAI Agents SDK agent on the contract."""

import asyncio
import copy
import functools
from typing import Any, TypeVar

import agents
from agents import Agent, FunctionTool, RunContextWrapper, Tool
from agents.function_schema import function_schema
from pydantic import ValidationError

from .._classify.lost_answers import answer_was_lost
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._recovery.call import Call, decoded, is_idempotent
from .._recovery.memory import GuardMemory
from .._results.read import read
from ._openai_agents_internals import Invoke, mark_as_failure, run_id, wrap_invoke
from ._sdk_failures import bad_arguments

__all__ = ["install"]

_Agent = TypeVar("_Agent", bound=Agent[Any])
_SIGNALS = (
    agents.InputGuardrailTripwireTriggered,
    agents.OutputGuardrailTripwireTriggered,
    agents.ToolInputGuardrailTripwireTriggered,
    agents.ToolOutputGuardrailTripwireTriggered,
)
_MARK = "_on_contract"
_shared = GuardMemory()  # So that a handoff to another agent does not lift a block.


def install(agent: _Agent, memory: GuardMemory | None = None) -> _Agent:
    """Retries what is safe, enforces the guards, and gives the model each failure's envelope.

        agent = install(Agent(name="Support", tools=tools))

    It covers the function tools that the agent has now, and those of its MCP servers. A
    conversation is the `group_id` of the run's `RunConfig`, or else one run.
    """
    guards = memory or _shared
    discover = agent.get_mcp_tools

    async def get_mcp_tools(run_context: RunContextWrapper[Any]) -> list[Tool]:
        return [_covered(tool, guards) for tool in await discover(run_context)]

    agent.tools = [_covered(tool, guards) for tool in agent.tools]
    vars(agent)["get_mcp_tools"] = get_mcp_tools
    return agent


def _covered(original: Tool, memory: GuardMemory) -> Tool:
    """A copy of a function tool that is on the contract."""
    if not isinstance(original, FunctionTool) or hasattr(original, _MARK):
        return original
    tool = copy.copy(original)
    setattr(tool, _MARK, True)
    seconds = None
    if tool.timeout_behavior == "error_as_result" and tool.timeout_error_function is None:
        seconds, tool.timeout_seconds = tool.timeout_seconds, None  # Now for each attempt.
    wrap_invoke(tool, lambda invoke: _wrapped(invoke, original, memory, seconds))
    return tool


def _wrapped(
    invoke: Invoke, tool: FunctionTool, memory: GuardMemory, seconds: float | None
) -> Invoke:
    @functools.wraps(invoke)
    async def on_contract(context: RunContextWrapper[Any], text: str) -> Any:
        async def attempt() -> Any:
            async with asyncio.timeout(seconds):
                result = await invoke(context, text)
            if error := read([result]).error:  # An MCP result comes as a bare content block.
                raise failure_of(error)
            return result

        arguments = decoded(text or "{}")
        call = Call(
            tool.name,
            arguments,
            is_idempotent(tool.name, tool.mcp_annotations),
            meaning=functools.partial(_meaning, tool, arguments),
            passes=_SIGNALS,
            memory=memory,
            conversation=_conversation(context),
        )
        try:
            return await call.run_async(attempt)
        except ToolFailure as failure:
            mark_as_failure(context)
            return str(failure)

    return on_contract


def _conversation(context: RunContextWrapper[Any]) -> str:
    if group := getattr(getattr(context, "run_config", None), "group_id", None):
        return str(group)
    return run_id(context)


def _meaning(tool: FunctionTool, arguments: object, error: Exception) -> Exception | None:
    refused = f"Invalid JSON input for tool {tool.name}"
    if isinstance(error, agents.ModelBehaviorError) and str(error).partition(":")[0] == refused:
        return bad_arguments(_problems(tool, arguments))
    cause = error.__cause__ if isinstance(error, agents.AgentsException) else None
    return cause if isinstance(cause, Exception) and answer_was_lost(cause) else None


def _problems(tool: FunctionTool, arguments: object) -> list[Any]:
    """What is wrong with the arguments. The SDK's exception does not say."""
    if not isinstance(arguments, dict):
        return [{"loc": (), "msg": "They must be a JSON object."}]
    try:
        schema = function_schema(tool.__wrapped__, strict_json_schema=False)
        schema.params_pydantic_model(**arguments)
    except ValidationError as error:
        return error.errors()
    except Exception:  # No plain function lies behind this tool.
        return []
    return []
