"""A server whose tools fail in every way: `server.py mcp|fastmcp SCHEMA_JSON [PORT]`.

It runs under either major version of mcp, with `orders_errors` on the path.
"""

import json
import logging
import os
import sys
import threading
import urllib.request
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import anyio
import orders_errors as errors
from mcp.shared.exceptions import UrlElicitationRequiredError
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import BaseModel
from typing_extensions import TypedDict

kind, widened, *port = sys.argv[1:]
if kind == "fastmcp":
    from fastmcp import FastMCP as Server
    from fastmcp.exceptions import ToolError
    from orders_errors.adapters.fastmcp import install
else:
    from orders_errors.adapters.mcp import install

    try:
        from mcp.server.mcpserver import MCPServer as Server
        from mcp.server.mcpserver.exceptions import ToolError
    except ImportError:
        from mcp.server.fastmcp import FastMCP as Server
        from mcp.server.fastmcp.exceptions import ToolError

CAP = {"isError": True, "errorCategory": "business", "isRetryable": False, "message": "cap"}
server = Server("orders")
runs = Counter()
logging.disable()  # Drawing tracebacks would take most of the time.


class Data(BaseModel):
    data: int


class Row(TypedDict):
    data: int


class Forbidding(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)


def tool(**hints):
    return server.tool(annotations=ToolAnnotations.model_validate(hints) if hints else None)


def flaky(name):
    runs[name] += 1
    if runs[name] < 3:
        raise ConnectionRefusedError("refused")
    return "found"


def refuse():
    raise errors.RefundOverCap(amount_cents=900, cap_cents=500, partial_results=[{"n": 1}, "å"])


@tool()
def over_cap():
    refuse()


install(server)
install(server)


@tool()
async def over_cap_typed() -> Data:
    refuse()


@tool()
def widened_output() -> Data:
    refuse()


if kind == "fastmcp":
    server.local_provider.remove_tool("widened_output")
    server.tool(refuse, name="widened_output", output_schema=json.loads(widened))
else:
    server._tool_manager.get_tool("widened_output").fn_metadata.output_schema = json.loads(widened)


@tool()
def returned():
    return CAP


@tool()
async def returned_as_model() -> Data:
    return CAP


@tool()
def returned_as_row() -> Row:
    return CAP


@tool()
def returned_as_rows() -> list[Row]:
    return CAP


@tool()
def returned_as_text() -> str:
    return json.dumps(CAP)


@tool()
def returned_prose():
    content = [{"type": "text", "text": "No such order"}]
    return CallToolResult.model_validate({"isError": True, "content": content})


@tool()
def said():
    raise ToolError("No such order")


@tool()
def said_with_cause():
    raise ToolError("Not your order") from PermissionError("/srv/private")


@tool()
def denied() -> Data:
    raise PermissionError("not yours")


@tool()
def upstream_forbids():
    with HTTPServer(("127.0.0.1", 0), Forbidding) as upstream:
        threading.Thread(target=upstream.handle_request).start()
        urllib.request.urlopen(f"http://127.0.0.1:{upstream.server_port}/")


@tool()
def crash():
    raise KeyError("private-detail")


@tool()
async def inner_fault(data: str):
    return Data(data=data)


@tool()
def wrong_output() -> Data:
    return {"data": object()}


@tool()
def process_refund(order_id: str, amount_cents: int) -> str:
    runs["process_refund"] += 1
    raise TimeoutError("the bank is slow")


@tool(idempotentHint=False)
def search_orders(customer_id: str) -> str:
    return flaky("search_orders")


@tool(readOnlyHint=True)
async def read_only() -> str:
    return flaky("read_only")


@tool(idempotentHint=True)
def idempotent() -> str:
    return flaky("idempotent")


@tool()
def undeclared() -> str:
    return flaky("undeclared")


@tool(readOnlyHint=True)
@errors.recover(idempotent=True)
def recovered(page: int) -> str:
    runs["recovered"] += 1
    raise ConnectionRefusedError("refused")


@tool()
def history() -> str:
    runs["history"] += 1
    return "Error: a history"


@tool(readOnlyHint=True)
def nothing() -> list[Row]:
    runs["nothing"] += 1
    return []


@tool()
async def data() -> Data:
    return Data(data=7)


@tool()
@errors.recover()
def needs_sign_in():
    raise UrlElicitationRequiredError([], "Sign in first")


@tool()
def counts() -> dict[str, Any]:
    return dict(runs)


@tool()
async def slow():
    await anyio.sleep(60)


@tool()
def die():
    os._exit(1)


with errors.no_waiting():
    if port:
        server.run("streamable-http", host="127.0.0.1", port=int(port[0]))
    else:
        server.run(**({"show_banner": False} if kind == "fastmcp" else {}))
