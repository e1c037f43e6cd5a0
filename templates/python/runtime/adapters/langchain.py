"""Puts the tools of a LangChain agent, or of a LangGraph `ToolNode`, on the contract."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ToolCallRequest
from langchain.agents.middleware.types import PrivateStateAttr
from langchain.messages import ToolMessage
from langchain.tools import BaseTool, ToolException
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolInvocationError
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from .._failures.failure import ToolFailure
from .._recovery.call import Call, is_idempotent
from .._recovery.memory import GuardMemory
from ._sdk_failures import bad_arguments, bad_input, declared

__all__ = ["ContractMiddleware"]

_Result = ToolMessage | Command[Any]
# The only ValidationError that a ToolNode lets out is for a bad answer to an interrupt.
_SIGNALS = (GraphBubbleUp, ValidationError)


class _State(AgentState[Any]):
    contract_conversation: NotRequired[Annotated[str, PrivateStateAttr]]


class ContractMiddleware(AgentMiddleware[_State, Any]):
    """Retries what is safe, enforces the guards, and gives the model each failure's envelope.

        create_agent(model, tools, middleware=[ContractMiddleware()])

    A conversation is a `thread_id`, or else the messages that share a first one.
    """

    state_schema = _State

    def __init__(self, memory: GuardMemory | None = None) -> None:
        self.memory = memory or GuardMemory()

    def before_agent(self, state: _State, runtime: Any) -> dict[str, Any]:
        # Noted now, as summarizing may later remove the first message.
        return {"contract_conversation": _conversation(state)}

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        try:
            return self._call(request).run(lambda: _checked(request, handler(request)))
        except ToolFailure as failure:
            return _message(request, failure)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        async def attempt() -> _Result:
            return _checked(request, await handler(request))

        try:
            return await self._call(request).run_async(attempt)
        except ToolFailure as failure:
            return _message(request, failure)

    def _call(self, request: ToolCallRequest) -> Call:
        name = request.tool_call["name"]
        thread = request.runtime.config.get("configurable", {}).get("thread_id")
        metadata = (request.tool and request.tool.metadata) or {}
        return Call(
            name,
            request.tool_call["args"],
            is_idempotent(name, metadata.get("mcp", {}).get("tool", {}).get("annotations")),
            meaning=lambda error: _meaning(request, error),
            passes=_SIGNALS,
            memory=self.memory,
            conversation=_conversation(request.state) if thread is None else str(thread),
        )


def _conversation(state: Any) -> str:
    if isinstance(state, Mapping) and "contract_conversation" in state:
        return str(state["contract_conversation"])
    held = (
        state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    )
    return str(getattr(held[0], "id", "")) if isinstance(held, list) and held else ""


def _message(request: ToolCallRequest, failure: ToolFailure) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(str(failure), name=call["name"], tool_call_id=call["id"], status="error")


def _checked(request: ToolCallRequest, result: _Result) -> _Result:
    """Raises the failures that the ToolNode has already turned into prose."""
    if isinstance(result, ToolMessage) and result.status == "error":
        name = request.tool_call["name"]
        if result.text.startswith(f"Error: {name} is not a valid tool"):
            raise bad_input(result.text, "none")
        if result.text.startswith(f"Error invoking tool '{name}'"):
            raise _invalid(request, result.text)
    return result


def _meaning(request: ToolCallRequest, error: Exception) -> Exception | None:
    if isinstance(error, ToolInvocationError):
        return _invalid(request, error.message)
    return declared(error, request.tool_call["name"]) if isinstance(error, ToolException) else None


def _invalid(request: ToolCallRequest, text: str) -> Exception:
    """LangGraph blames the arguments for any ValidationError, even one from inside the tool."""
    problems = _problems(request.tool, request.tool_call["args"]) if request.tool else []
    return bad_arguments(problems) if problems else ValueError(text)


def _problems(tool: BaseTool, arguments: dict[str, Any]) -> list[Any]:
    schema = tool.get_input_schema()
    if isinstance(tool.args_schema, dict) or not issubclass(schema, BaseModel):
        return []
    try:
        schema.model_validate(arguments)
    except ValidationError as error:
        injected = schema.model_fields.keys() - tool.args.keys() - arguments.keys()
        return [each for each in error.errors() if not injected.intersection(each["loc"][:1])]
    return []
