"""Puts servers and clients of the official MCP SDK, 2.x or 1.x, on the contract."""

from functools import partial
from typing import Any

from mcp.shared import exceptions
from mcp.types import CallToolResult
from pydantic import ValidationError

from .._classify.libraries import class_names
from .._failures.failure import ToolFailure
from .._recovery.call import Call, is_idempotent
from ._mcp_internals import tool_manager
from ._sdk_failures import bad_arguments, declared, raised_by
from ._sdk_mcp_results import error_result, request

__all__ = ["call_tool", "install"]

# What the SDK itself sends as a protocol error: 1.x has no MCPError, and sends only the other.
_PROTOCOL = (getattr(exceptions, "MCPError", exceptions.UrlElicitationRequiredError),)
_FOR_THE_MODEL = frozenset({"mcp.ToolError", "mcp.ResourceError"})


def install(server: Any) -> None:
    """Makes every failure of a server's tools an error result that holds an envelope.

    The server is an `MCPServer`, or the `FastMCP` of 1.x. Tools may be added before or after.
    """
    manager = tool_manager(server)
    if manager is None:
        raise TypeError(f"install() takes an MCPServer or mcp's FastMCP, not {type(server)}")
    if not isinstance(manager.call_tool, _Dispatcher):
        manager.call_tool = _Dispatcher(manager)


async def call_tool(
    client: Any,
    name: str,
    arguments: dict[str, Any] | None = None,
    *,
    idempotent: bool | None = None,
    **options: Any,
) -> CallToolResult:
    """Calls a tool with recovery, through a `Client` or a `ClientSession`, or raises ToolFailure.

    `idempotent` overrules the spec. The options go to the client's own `call_tool`.
    """
    send = partial(client.call_tool, name, arguments, **options)
    result: CallToolResult = await request(name, arguments or {}, idempotent, send)
    return result


class _Dispatcher:
    def __init__(self, manager: Any) -> None:
        self._find, self._call = manager.get_tool, manager.call_tool

    async def __call__(
        self,
        name: str,
        arguments: dict[str, Any],
        context: Any = None,
        convert_result: bool = False,
    ) -> Any:
        tool = self._find(name)
        if tool is None:
            return await self._call(name, arguments, context, convert_result)
        idempotent = is_idempotent(name, tool.annotations)
        call = Call(name, arguments, idempotent, meaning=partial(_meaning, tool), passes=_PROTOCOL)
        try:
            # Converted only afterwards, as a returned envelope would fail the output's validation.
            result = await call.run_async(lambda: self._call(name, arguments, context, False))
            try:
                return tool.fn_metadata.convert_result(result) if convert_result else result
            except Exception as error:
                call.fail(error)
        except ToolFailure as failure:
            return CallToolResult.model_validate(error_result(failure, tool.output_schema))


def _meaning(tool: Any, error: Exception) -> Exception | None:
    if not _FOR_THE_MODEL.intersection(class_names(error)):
        return None
    cause = error.__cause__
    if not (raised_by("mcp", error) and isinstance(cause, Exception)):
        return declared(error, tool.name)
    if isinstance(cause, ValidationError) and cause.title == tool.fn_metadata.arg_model.__name__:
        return bad_arguments(cause.errors())
    return cause
