"""One set of tools on any kind and version of MCP server: `any_server.py KIND [http]`.

KIND is `high`, `low` or `fastmcp`, and `orders_errors` is on the path. Each tool does what its
argument `do` names, and counts its runs under `key`. The caller is the `user` in `_meta`.
With `http`, it makes some calls to itself over HTTP and prints their results.
"""

import json
import logging
import sys
import warnings
from collections import Counter

import anyio
import orders_errors as errors
from mcp import types
from pydantic import BaseModel
from typing_extensions import TypedDict

warnings.simplefilter("ignore")
logging.disable()  # Drawing tracebacks would take most of the time.
KIND = sys.argv[1]
IS_2 = "input_schema" in types.Tool.model_fields
if KIND == "fastmcp":
    from fastmcp import Context, FastMCP
    from fastmcp.exceptions import ToolError
    from orders_errors.adapters.fastmcp import install
else:
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
    from orders_errors.adapters.mcp import install

    if IS_2:
        from mcp.server.mcpserver import Context
        from mcp.server.mcpserver import MCPServer as FastMCP
        from mcp.server.mcpserver.exceptions import ToolError
    else:
        from mcp.server.fastmcp import Context, FastMCP
        from mcp.server.fastmcp.exceptions import ToolError

CAP = {"isError": True, "errorCategory": "business", "isRetryable": False, "message": "cap"}
HINTS = {
    "process_refund": None,
    "shop_process_refund": None,
    "search_orders": None,
    "read_only": {"readOnlyHint": True},
    "destructive": {"destructiveHint": True},
    "typed": None,
}
INPUT = {
    "type": "object",
    "properties": {"do": {"type": "string"}, "key": {"type": "string"}, "n": {"type": "integer"}},
    "required": ["do", "key"],
}
OUTPUT = {"type": "object", "properties": {"data": {"type": "integer"}}, "required": ["data"]}
runs = Counter()


class Row(TypedDict):
    data: int


class Strict(BaseModel):
    data: int


async def report(context, progress):
    if KIND != "low":
        await context.report_progress(progress)
    elif IS_2:
        await context.session.report_progress(progress)
    else:
        await context.session.send_progress_notification(context.meta.progressToken, progress)


async def act(context, do, key, n=0):
    if do == "count":
        return str(runs[key])
    if do.startswith("recovered "):
        return await errors.recover(idempotent=True)(act)(context, do.split()[1], key)
    runs[key] += 1
    match do:
        case "echo":
            return key
        case "add":
            return str(n + 1)
        case "row":
            return {"data": 7}
        case "wrong row":
            return {"data": "seven"}
        case "returned":
            return CAP
        case "passing":
            raise errors.TransientFailure("busy")
        case "timeout":
            raise TimeoutError
        case "forbidden":
            raise PermissionError("frozen")
        case "reworded":
            raise ToolError("Not this account") from PermissionError("frozen")
        case "crash":
            raise KeyError("private-detail")
        case "inner fault":
            Strict(data="seven")
        case "falls":
            for progress in (2, 1):
                await report(context, progress)
            return "done"
        case "progress":
            for progress in range(1, runs[key] + 2):
                await report(context, progress)
        case "ask":
            await context.session.elicit("Sure?", {"type": "object", "properties": {}})
    raise ConnectionRefusedError


def high_level(**options):
    server = FastMCP("orders")
    install(server, **options)

    async def tool(do: str, key: str, context: Context, n: int = 0):
        return await act(context, do, key, n)

    async def typed(do: str, key: str, context: Context) -> Row:
        return await act(context, do, key)

    for name, hints in HINTS.items():
        has_hints = hints and hasattr(types, "ToolAnnotations")
        extra = {"annotations": types.ToolAnnotations.model_validate(hints)} if has_hints else {}
        server.tool(name=name, **extra)(typed if name == "typed" else tool)
    return server


def low_level(**options):
    def listed(name):
        schemas = {"inputSchema": INPUT, "outputSchema": OUTPUT if name == "typed" else None}
        hints = HINTS[name] if hasattr(types, "ToolAnnotations") else None
        return types.Tool.model_validate({"name": name, "annotations": hints, **schemas})

    async def list_in_pages(context, params):
        start = int(params.cursor or 0)
        cursor = {"nextCursor": str(start + 2)} if start + 2 < len(HINTS) else {}
        tools = list(map(listed, HINTS))[start : start + 2]
        return types.ListToolsResult.model_validate({"tools": tools, **cursor})

    def check_name(name):
        if name not in HINTS:
            raise ValueError(f"Unknown tool: {name}")

    async def call_2(context, params):
        check_name(params.name)
        result = await act(context, **params.arguments)
        text = result if isinstance(result, str) else json.dumps(result)
        structured = {} if isinstance(result, str) else {"structuredContent": result}
        content = [{"type": "text", "text": text}]
        return types.CallToolResult.model_validate({"content": content, **structured})

    async def list_all():
        return list(map(listed, HINTS))

    async def call_1(name, arguments):
        check_name(name)
        result = await act(server.request_context, **arguments)
        return [types.TextContent(type="text", text=result)] if isinstance(result, str) else result

    # One handler is there before `install`, and one comes after.
    if IS_2:
        server = Server("orders", on_list_tools=list_in_pages)
        install(server, **options)
        server.add_request_handler("tools/call", types.CallToolRequestParams, call_2)
    else:
        server = Server("orders")
        server.call_tool()(call_1)
        install(server, **options)
        server.list_tools()(list_all)
    install(server)
    return server


def request_context(context):
    return getattr(context, "request_context", context)


def user_in_meta(context):
    meta = request_context(context).meta
    return meta["user"] if isinstance(meta, dict) else meta.user


async def user_in_header(context):
    return request_context(context).request.headers.get("x-user")


def over_http(options, calls):
    from starlette.testclient import TestClient

    server = build(memory=errors.GuardMemory(), **options)
    settings = {"stateless_http": True, "json_response": True}
    if KIND == "fastmcp":
        app = server.http_app(**settings)
    elif IS_2:
        app = server.streamable_http_app(**settings)
    else:
        server.settings.stateless_http = server.settings.json_response = True
        app = server.streamable_http_app()
    with TestClient(app, base_url="http://127.0.0.1:8000") as client:
        for user, do in calls:
            params = {"name": "process_refund", "arguments": {"do": do, "key": "paid"}}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            headers = {"accept": "application/json, text/event-stream"}
            headers |= {"x-user": user} if user else {}
            reply = client.post("/mcp", json=message, headers=headers).json()
            print(json.dumps(reply["result"]))


async def over_stdio(server):
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


build = low_level if KIND == "low" else high_level
with errors.no_waiting():
    if "http" in sys.argv:
        calls = [("ann", "forbidden"), ("ann", "echo"), ("bo", "echo"), (None, "echo")]
        over_http({"conversation": user_in_header}, calls)
        over_http({}, [("ann", "echo")])
    elif KIND == "low":
        anyio.run(over_stdio, build(conversation=user_in_meta))
    elif KIND == "high":
        build(conversation=user_in_meta).run()
    else:
        build(conversation=user_in_meta).run(show_banner=False)
