"""Makes the calls of a job with the Python SDK's client, or has client.mjs make them.

The call labelled "cancelled" is cancelled at its first report of progress.
"""

import json
import sys

import anyio
import mcp
from mcp.types import CreateMessageResult, ElicitResult, TextContent

from proxy.harness import HERE
from support import run


def with_python(server, calls, *, modern=False):
    return anyio.run(_make_calls, [*map(str, server)], calls, modern)


def with_typescript(server, calls, *, modern=False):
    job = {"server": [*map(str, server)], "calls": calls, "modern": modern}
    return json.loads(run("node", HERE / "client.mjs", input=json.dumps(job)))


async def _make_calls(server, calls, modern):
    async def sample(*_):
        reply = TextContent(type="text", text="A sampled reply")
        return CreateMessageResult(role="assistant", model="scripted", content=reply)

    async def elicit(*_):
        return ElicitResult(action="accept", content={"name": "Elicited"})

    quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"}
    parameters = mcp.StdioServerParameters(command=server[0], args=server[1:], env=quiet)
    async with mcp.Client(
        mcp.stdio_client(parameters, sys.__stderr__),
        mode="auto" if modern else "legacy",
        sampling_callback=sample,
        elicitation_callback=elicit,
    ) as client:
        assert (client.session.protocol_version == "2026-07-28") == modern
        await client.list_tools()
        return {label: await _call(client, label, *call) for label, call in calls.items()}


async def _call(client, label, name, arguments):
    result = {"progress": []}

    async def on_progress(progress, *_):
        result["progress"].append(progress)
        if label == "cancelled":
            scope.cancel()

    with anyio.CancelScope() as scope:
        answer = await client.call_tool(name, arguments, progress_callback=on_progress)
        result |= answer.model_dump(mode="json", by_alias=True, exclude_none=True)
    return result
