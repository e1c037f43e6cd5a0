"""Puts FastMCP's servers and clients on the contract."""

from ._sdk_versions import too_old

if _problem := too_old("fastmcp"):
    raise ImportError(_problem)

from functools import partial
from typing import Any, NoReturn

import pydantic
from fastmcp import Client, Context, FastMCP, exceptions
from fastmcp.client.client import CallToolResult
from fastmcp.server.dependencies import get_http_request
from fastmcp.server.middleware import Middleware, MiddlewareContext

from .._classify.libraries import class_names
from .._classify.lost_answers import answer_was_lost
from .._recovery.call import beneath_recover
from .._recovery.memory import GuardMemory
from ._fastmcp_internals import (
    as_tool_result,
    came_through_a_tool,
    cover_refused_input,
    find_tool,
    progress_handler,
)
from ._sdk_failures import bad_arguments, bad_input, declared, failure, raised_by, schema_problems
from ._sdk_mcp_client import request
from ._sdk_mcp_results import ErrorResult
from ._sdk_mcp_server import Conversation, Request, Service

__all__ = ["call_tool", "install"]


def install(
    server: FastMCP[Any],
    *,
    memory: GuardMemory | None = None,
    conversation: Conversation | None = None,
) -> None:
    """Makes every failure of a server's tools an error result that holds an envelope.

    Tools may be added before or after. Add other middleware first, so that retries skip it.
    With a `memory` it enforces the guards. `conversation` takes the request's `Context` and names
    the caller; over HTTP, a `memory` needs it.
    """
    contract = next((each for each in server.middleware if isinstance(each, _Contract)), None)
    if contract is None:
        contract = _Contract(server)
        server.add_middleware(contract)
        cover_refused_input(server, contract.refuse)
    contract.service.guard(memory, conversation)


async def call_tool(
    client: Client[Any],
    name: str,
    arguments: dict[str, Any] | None = None,
    *,
    idempotent: bool | None = None,
    **options: Any,
) -> CallToolResult:
    """Calls a tool with recovery, or raises ToolFailure.

    `idempotent` overrules the spec. The options go to the client's own `call_tool`.
    """
    on_progress = options.pop("progress_handler", None) or progress_handler(client)

    async def send(report: Any) -> CallToolResult:
        return await client.call_tool(
            name, arguments, raise_on_error=False, progress_handler=report, **options
        )

    return await request(client, name, arguments, idempotent, send, on_progress)


class _Contract(Middleware):
    def __init__(self, server: FastMCP[Any]) -> None:
        self._server, self.service = server, Service()

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: Any) -> Any:
        params = context.message
        tool = await find_tool(self._server, params.name, params.meta)
        if tool is None:
            return await call_next(context)
        request = _request(params, tool, context.fastmcp_context)
        result = await self.service.answer(request, partial(call_next, context))
        return as_tool_result(result) if isinstance(result, ErrorResult) else result

    async def refuse(self, params: Any) -> ErrorResult:
        """The answer to a call whose arguments do not fit the tool's schema."""

        async def run() -> NoReturn:
            raise bad_arguments(schema_problems(tool.parameters, params.arguments or {}))

        async with Context(self._server) as context:
            tool = await find_tool(self._server, params.name, params.meta)
            return await self.service.answer(_request(params, tool, context), run)


def _request(params: Any, tool: Any, context: Context | None) -> Request:
    return Request(
        name=params.name,
        arguments=params.arguments or {},
        hints=tool.annotations,
        output_schema=tool.output_schema,
        context=context,
        session=_session(context),
        over_http=_is_over_http(),
        has_answers=bool(getattr(params, "input_responses", None)),
        is_foreign=any(each.__name__ == "ProxyTool" for each in type(tool).__mro__),
        meaning=partial(_meaning, params.name),
        passes=(exceptions.McpError,),
    )


def _session(context: Context | None) -> object:
    try:
        return context and context.session
    except (LookupError, RuntimeError, ValueError):  # The server's own code made the call.
        return None


def _is_over_http() -> bool:
    try:
        get_http_request()
    except RuntimeError:
        return False
    return True


def _meaning(tool: str, error: Exception) -> Exception | None:
    if isinstance(error, pydantic.ValidationError):  # Older versions do not wrap it.
        is_input = error.title.startswith("call[") and not came_through_a_tool(error)
        return bad_arguments(error.errors()) if is_input else None
    if not isinstance(error, exceptions.FastMCPError):
        return None
    if "fastmcp.AuthorizationError" in class_names(error):
        return failure("permission", str(error), type(error).__name__)
    cause, is_input = error.__cause__, isinstance(error, exceptions.ValidationError)
    if not (raised_by("fastmcp", error) and isinstance(cause, Exception)):
        return bad_input(str(error)) if is_input else declared(error, tool)
    if isinstance(cause, pydantic.ValidationError):
        if came_through_a_tool(error):
            return None
        return bad_arguments(cause.errors()) if is_input else cause
    raw = beneath_recover(cause)
    # FastMCP has made a tool error of this, so it must not go out as a protocol error.
    return None if isinstance(raw, exceptions.McpError) and not answer_was_lost(raw) else cause
