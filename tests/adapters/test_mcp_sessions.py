"""What a retry must not show in an MCP session, from the client's side, and FastMCP's proxy."""

import asyncio
import json

import fastmcp
import mcp
import pytest
from fastmcp.server import create_proxy
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from adapters.shop import SEARCH

pytestmark = pytest.mark.usefixtures("no_waiting")
QUESTION = {"message": "Sure?", "requested_schema": {"type": "object", "properties": {}}}


def serve(tool):
    server = MCPServer("plain", log_level=None)
    server.add_tool(tool)
    return server


@pytest.mark.parametrize(
    ("sdk", "option"), [(mcp, "progress_callback"), (fastmcp, "progress_handler")]
)
def test_the_clients_progress_only_rises(orders, sdk, option):
    runs, seen = [], []

    async def search_orders(customer_id: str, context: Context):
        runs.append(customer_id)
        for progress in range(1, len(runs) + 2):
            await context.report_progress(progress)
        if len(runs) < 3:
            raise ToolError("HTTP 503 Service Unavailable")

    async def note(progress, total, message):
        seen.append(progress)

    async def converse():
        call_tool = orders.module(f"adapters.{sdk.__name__}").call_tool
        async with sdk.Client(serve(search_orders)) as client:
            await call_tool(client, *SEARCH, **{option: note})

    asyncio.run(converse())
    assert seen == [1, 2, 3, 4]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("installed", [False, True])
def test_a_call_that_asked_the_user_is_not_repeated(orders, mode, installed):
    adapter, asked, runs = orders.module("adapters.mcp"), [], []

    async def search_orders(customer_id: str, context: Context):
        if mode == "legacy":
            await context.session.elicit(**QUESTION)
        elif not context.input_responses:
            question = types.ElicitRequest(params=types.ElicitRequestFormParams(**QUESTION))
            return types.InputRequiredResult(input_requests={"sure": question})
        runs.append(customer_id)
        raise ToolError("HTTP 503 Service Unavailable")

    async def answer(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={})

    async def converse():
        async with mcp.Client(server, elicitation_callback=answer, mode=mode) as client:
            with pytest.raises(orders.runtime.TransientFailure):
                await adapter.call_tool(client, *SEARCH)

    server = serve(search_orders)
    if installed:
        adapter.install(server)
    asyncio.run(converse())
    assert (asked, runs) == (["Sure?"], ["C1"])


def test_a_round_that_only_asks_lifts_no_hold(orders):
    runs = []

    def process_refund():
        runs.append("refund")
        raise TimeoutError

    def search_orders():
        return types.InputRequiredResult(request_state="waiting")

    server = serve(process_refund)
    server.add_tool(search_orders)
    orders.module("adapters.mcp").install(server, memory=orders.runtime.GuardMemory())
    for name in ("process_refund", "search_orders", "process_refund"):
        asyncio.run(server.call_tool(name, {}))
    assert runs == ["refund"]


def test_a_low_level_failure_keeps_its_meta(orders):
    async def refuse(context, params):
        text = types.TextContent(type="text", text="HTTP 401")
        return types.CallToolResult(content=[text], is_error=True, _meta={"trace": 1})

    async def converse():
        async with mcp.Client(server) as client:
            return await client.call_tool("click")

    server = Server("plain", on_call_tool=refuse)
    orders.module("adapters.mcp").install(server)
    result = asyncio.run(converse())
    assert (result.structured_content["errorCategory"], result.meta["trace"]) == ("permission", 1)


def test_fastmcps_proxy_repeats_no_silent_tool_and_keeps_an_image(orders):
    runs = []
    image = types.ImageContent(type="image", data="AA==", mime_type="image/png")

    def click():
        runs.append("click")
        text = types.TextContent(type="text", text=str(orders.runtime.TransientFailure("busy")))
        return types.CallToolResult(content=[image, text], is_error=True, _meta={"trace": 1})

    async def converse():
        async with fastmcp.Client(proxy) as client:
            return await client.call_tool("click", raise_on_error=False)

    proxy = create_proxy(fastmcp.Client(serve(click)))
    orders.module("adapters.fastmcp").install(proxy)
    result = asyncio.run(converse())
    text, kept = result.content
    assert result.meta["trace"] == 1
    assert (json.loads(text.text)["isRetryable"], kept, runs) == (False, image, ["click"])
