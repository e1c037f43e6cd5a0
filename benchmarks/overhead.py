"""What `recover` and the MCP adapter add to a call that works, beside tenacity and a bare call."""

import asyncio
import importlib
import json
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import ModuleType

import tenacity
from mcp import Client
from mcp.server import MCPServer

import errcontract

SPEC = Path(__file__).resolve().parents[1] / "examples" / "orders" / "errors.yaml"
ROUNDS = 15
CALLS = 2000
MCP_CALLS = 200
ROW = {"id": "A1", "status": "open", "cents": 500}
MANY = 100_000
RESULTS = {
    "a record": (ROW, dict.fromkeys(map(str, range(MANY)), ROW)),
    "a list of records": ([ROW], [ROW] * MANY),
    "prose": ("Found an order.", "Found an order. " * MANY),
    "JSON text": (json.dumps({"orders": [ROW]}), json.dumps({"orders": [ROW] * MANY})),
}
"""A small and a large result of each shape."""

Timer = Callable[[], float]
with_tenacity = tenacity.retry(
    stop=tenacity.stop_after_attempt(3), wait=tenacity.wait_exponential_jitter(), reraise=True
)


def timer(call: Callable[[str], object]) -> Timer:
    def seconds_a_call() -> float:
        start = time.process_time()
        for _ in range(CALLS):
            call("C7")
        return (time.process_time() - start) / CALLS

    return seconds_a_call


async def awaited(call: Callable[[str], Awaitable[object]], calls: int) -> float:
    start = time.process_time()
    for _ in range(calls):
        await call("C7")
    return (time.process_time() - start) / calls


def async_timer(call: Callable[[str], Awaitable[object]]) -> Timer:
    return lambda: asyncio.run(awaited(call, CALLS))


def mcp_timer(tool: Callable[..., object], install: Callable[[MCPServer], object] | None) -> Timer:
    """A client and a server in one process, so that no transport hides the difference."""
    server = MCPServer("shop")
    server.add_tool(tool)
    if install:
        install(server)

    async def seconds_a_call() -> float:
        async with Client(server) as client:
            return await awaited(
                lambda customer: client.call_tool("search_orders", {"customer_id": customer}),
                MCP_CALLS,
            )

    return lambda: asyncio.run(seconds_a_call())


def compare(title: str, timers: dict[str, Timer], base: str) -> None:
    """Prints each one's best round. They take turns, so that all meet the same load."""
    rounds = [{label: each() for label, each in timers.items()} for _ in range(ROUNDS)]
    best = {label: min(each[label] for each in rounds) for label in timers}
    print(title)
    for label, seconds in best.items():
        print(f"  {label:28} {seconds * 1e6:8.2f} µs  {seconds / best[base]:5.2f} times {base}")


def returning(result: object) -> Callable[[str], object]:
    def search_orders(customer_id: str) -> object:
        return result

    return search_orders


def measure(runtime: ModuleType, install: Callable[[MCPServer], object]) -> None:
    async def search_orders(customer_id: str) -> dict[str, object]:
        return ROW

    wrappers = {"bare": lambda tool: tool, "tenacity": with_tenacity, "recover": runtime.recover}
    timers = {label: timer(wrap(returning(ROW))) for label, wrap in wrappers.items()}
    for shape, (small, large) in RESULTS.items():
        timers[f"  {shape}, small"] = timer(runtime.recover(returning(small)))
        timers[f"  {shape}, large"] = timer(runtime.recover(returning(large)))
    compare("A function", timers, "tenacity")
    timers = {label: async_timer(wrap(search_orders)) for label, wrap in wrappers.items()}
    compare("An async function", timers, "tenacity")
    timers = {
        "bare": mcp_timer(search_orders, None),
        "tenacity": mcp_timer(with_tenacity(search_orders), None),
        "adapter": mcp_timer(search_orders, install),
    }
    compare("An MCP call", timers, "bare")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        errcontract.generate(SPEC, out=folder, targets=["mcp"])
        sys.path.insert(0, f"{folder}/python")
        adapter = importlib.import_module("orders_errors.adapters.mcp")
        measure(importlib.import_module("orders_errors"), adapter.install)


if __name__ == "__main__":
    main()
