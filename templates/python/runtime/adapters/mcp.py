"""Puts servers and clients of the official MCP SDK, 2.x or 1.x, on the contract."""

from ._sdk_versions import too_old

if _problem := too_old("mcp"):
    raise ImportError(_problem)

from typing import Any
from weakref import WeakKeyDictionary

from mcp.server.lowlevel import Server
from mcp.types import CallToolResult

from .._recovery.memory import GuardMemory
from ._mcp_high_level import Dispatcher
from ._mcp_internals import tool_manager
from ._mcp_low_level import cover
from ._mcp_versions import SHOWS_TRANSPORT
from ._sdk_mcp_client import request
from ._sdk_mcp_server import Conversation, Service

__all__ = ["call_tool", "install"]

_services: WeakKeyDictionary[Any, Service] = WeakKeyDictionary()


def install(
    server: Any, *, memory: GuardMemory | None = None, conversation: Conversation | None = None
) -> None:
    """Makes every failure of a server's tools an error result that holds an envelope.

    The server is an `MCPServer`, the `FastMCP` of 1.x, or a low-level `Server`. Tools may be added
    before or after. With a `memory` it enforces the guards. `conversation` takes the context that
    a tool would get and names the caller; over HTTP, a `memory` needs it.
    """
    manager = tool_manager(server)
    if manager is None and not isinstance(server, Server):
        raise TypeError(f"install() takes mcp's MCPServer, FastMCP or Server, not {type(server)}")
    if memory is not None and conversation is None and not SHOWS_TRANSPORT:
        raise TypeError("Before mcp 1.10, install(server, memory=...) also needs conversation=...")
    if server not in _services:
        service = _services[server] = Service()
        if manager is not None:
            manager.call_tool = Dispatcher(manager, service)
        else:
            cover(server, service)
    _services[server].guard(memory, conversation)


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

    def send(on_progress: Any) -> Any:
        progress = {"progress_callback": on_progress} if on_progress else {}
        return client.call_tool(name, arguments, **options | progress)

    on_progress = options.get("progress_callback")
    result: CallToolResult = await request(client, name, arguments, idempotent, send, on_progress)
    return result
