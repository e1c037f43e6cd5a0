"""A server on the Python SDK, which speaks the 2026-07-28 protocol as well as `initialize`."""

from typing import Annotated

import anyio
from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CreateMessageResult, SamplingMessage, TextContent, ToolAnnotations
from pydantic import BaseModel

server = MCPServer("modern", log_level="CRITICAL")
READ_ONLY = ToolAnnotations(read_only_hint=True)
runs = []


class Person(BaseModel):
    name: str


def ask_name():
    return Elicit("Who are you?", Person)


def ask_model():
    question = SamplingMessage(role="user", content=TextContent(type="text", text="Well?"))
    return Sample([question], max_tokens=5)


@server.tool(annotations=READ_ONLY)
def greet(person: Annotated[Person, Resolve(ask_name)]) -> str:
    runs.append("greet")
    raise ToolError(f"Cannot greet {person.name}: read ECONNRESET")


@server.tool()
def consult(reply: Annotated[CreateMessageResult, Resolve(ask_model)]) -> str:
    return reply.content.text


@server.tool(annotations=READ_ONLY)
async def draw(context: Context) -> Image:
    runs.append("draw")
    for step in range(1, runs.count("draw") + 2):
        await context.report_progress(step)
    await anyio.sleep(0.05)
    if runs.count("draw") == 1:
        raise ToolError("read ECONNRESET")
    return Image(data=b"picture", format="png")


@server.tool()
async def hang(context: Context) -> None:
    try:
        await context.report_progress(1)
        await anyio.sleep_forever()
    finally:
        runs.append("cancelled")


@server.tool()
async def history() -> str:
    with anyio.fail_after(30):
        while "cancelled" not in runs:
            await anyio.sleep(0.01)
    return " ".join(runs)


server.run()
