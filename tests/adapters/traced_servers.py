"""Fails a call to each kind of MCP server, and prints the spans that were marked."""

import asyncio

import fastmcp
import mcp
from mcp.server import MCPServer
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from orders_errors import RefundForbidden
from orders_errors.adapters import fastmcp as fastmcp_adapter
from orders_errors.adapters import mcp as mcp_adapter
from orders_errors.adapters import otel


def process_refund() -> str:
    raise RefundForbidden


async def call(server, adapter, client_class, **options):
    server.add_tool(process_refund)
    adapter.install(server)
    async with client_class(server) as client:
        await client.call_tool("process_refund", {}, **options)


exporter, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)
otel.install()
asyncio.run(call(MCPServer("shop"), mcp_adapter, mcp.Client))
asyncio.run(call(fastmcp.FastMCP("shop"), fastmcp_adapter, fastmcp.Client, raise_on_error=False))
for span in exporter.get_finished_spans():
    if "errcontract.code" in span.attributes:
        print(span.kind.name, span.attributes["error.type"], span.attributes["errcontract.code"])
