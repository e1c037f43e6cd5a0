"""Puts FastMCP's servers and clients on the contract."""

from functools import partial
from typing import Any

import pydantic
from fastmcp import Client, FastMCP, exceptions
from fastmcp.client.client import CallToolResult
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult
from fastmcp.utilities.versions import VersionSpec

from .._classify.lost_answers import answer_was_lost
from .._failures.failure import ToolFailure
from .._recovery.call import Call, beneath_recover, is_idempotent
from ._fastmcp_internals import came_through_a_tool, keep_returned_envelopes
from ._sdk_failures import bad_arguments, bad_input, declared, failure, raised_by
from ._sdk_mcp_results import error_result, request

__all__ = ["call_tool", "install"]


def install(server: FastMCP[Any]) -> None:
    """Makes every failure of a server's tools an error result that holds an envelope.

    Tools may be added before or after. Add other middleware first, so that retries skip it.
    """
    if not any(isinstance(each, _Contract) for each in server.middleware):
        server.add_middleware(_Contract(server))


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
    send = partial(client.call_tool, name, arguments, raise_on_error=False, **options)
    return await request(name, arguments or {}, idempotent, send)


class _Contract(Middleware):
    def __init__(self, server: FastMCP[Any]) -> None:
        self._server = server

    async def on_call_tool(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]
    ) -> ToolResult:
        name, arguments = context.message.name, context.message.arguments or {}
        version = _version(context.message.meta)
        tool = await self._server.get_tool(name, version)
        if tool is None:
            return await call_next(context)
        keep_returned_envelopes(await self._server.local_provider.get_tool(name, version))
        call = Call(
            name,
            arguments,
            is_idempotent(name, tool.annotations),
            meaning=partial(_meaning, name),
            passes=(exceptions.McpError,),
        )
        try:
            return await call.run_async(lambda: call_next(context))
        except ToolFailure as error:
            result = error_result(error, tool.output_schema)
            return ToolResult(str(error), result.get("structuredContent"), is_error=True)


def _version(meta: Any) -> VersionSpec | None:
    """The version that a call asks for. Each has its own hints and output schema."""
    match meta:
        case {"fastmcp": {"version": str(exact)}}:
            return VersionSpec(eq=exact)
        case {"fastmcp": {"version": dict(bounds)}}:
            return VersionSpec(gte=bounds.get("gte"), lt=bounds.get("lt"), eq=bounds.get("eq"))
    return None


def _meaning(tool: str, error: Exception) -> Exception | None:
    if not isinstance(error, exceptions.FastMCPError):
        return None
    if isinstance(error, exceptions.AuthorizationError):
        return failure("permission", str(error), type(error).__name__)
    cause = error.__cause__
    if not (raised_by("fastmcp", error) and isinstance(cause, Exception)):
        is_input = isinstance(error, exceptions.ValidationError)
        return bad_input(str(error)) if is_input else declared(error, tool)
    if isinstance(cause, pydantic.ValidationError) and not came_through_a_tool(error):
        return bad_arguments(cause.errors())
    raw = beneath_recover(cause)
    # FastMCP has made a tool error of this, so it must not go out as a protocol error.
    return None if isinstance(raw, exceptions.McpError) and not answer_was_lost(raw) else cause
