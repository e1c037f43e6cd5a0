"""Makes the calls of a job with either version of the Python client, and prints the results."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from datetime import timedelta

import mcp
from orders_errors import ToolFailure, no_waiting
from orders_errors.adapters.mcp import call_tool

IS_2 = hasattr(mcp, "Client")


@asynccontextmanager
async def connect(server):
    if not isinstance(server, str):
        server = mcp.StdioServerParameters(command=server[0], args=server[1:], env=dict(os.environ))
    if IS_2:
        async with mcp.Client(server) as client:
            yield client
    else:
        async with mcp.stdio_client(server) as streams, mcp.ClientSession(*streams) as session:
            await session.initialize()
            yield session


async def outcome(call):
    try:
        return (await call).model_dump(mode="json", by_alias=True, exclude_none=True)
    except ToolFailure as failure:
        return {"raised": failure.envelope}
    except Exception as error:
        return {"protocolError": error.error.code}


async def main(job):
    results = {}
    async with connect(job["server"]) as client:
        await client.list_tools()
        for label, (name, arguments) in job["calls"].items():
            results[label] = await outcome(client.call_tool(name, arguments))
        for label, (name, arguments) in job["recovering"].items():
            limit = 0.2 if IS_2 else timedelta(seconds=0.2)
            options = {"read_timeout_seconds": limit} if name == "slow" else {}
            results[label] = await outcome(call_tool(client, name, arguments, **options))
    return results


with no_waiting():
    print(json.dumps(asyncio.run(main(json.load(sys.stdin)))))
