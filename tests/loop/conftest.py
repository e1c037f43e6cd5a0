import asyncio
import json

import pytest

from support import ORDERS, Built, edited, spec_data

EDITS = {
    "tools.process_refund.check_with": ["search_orders"],
    "tools.process_refund.aliases": ["refund"],
}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    spec = edited(EDITS, spec_data(ORDERS))
    spec["tools"]["3d.print"] = {"idempotent": False, "input": {"properties": {}}}
    targets = ["loop", "testing", "tools", "otel", "langchain"]
    return Built(tmp_path_factory.mktemp("loop"), spec, targets)


@pytest.fixture
def rt(built):
    with built.runtime.no_waiting():
        yield built.runtime


@pytest.fixture
def loop(built, rt):
    return built.module("adapters.loop")


@pytest.fixture
def events(rt):
    seen = []
    remove = rt.on_failure(seen.append)
    yield seen
    remove()


@pytest.fixture
def turn_async(loop):
    """Runs `(name, arguments)` pairs. Gives each call's text, or its envelope."""

    async def run(tools, *calls, **options):
        blocks = [
            {"type": "tool_use", "id": f"c{number}", "name": name, "input": arguments}
            for number, (name, arguments) in enumerate(calls)
        ]
        results = await loop.run_tools(blocks, tools, provider="anthropic", **options)
        assert [each["tool_use_id"] for each in results] == [each["id"] for each in blocks]
        return [json.loads(r["content"]) if r.get("is_error") else r["content"] for r in results]

    return run


@pytest.fixture
def turn(turn_async):
    return lambda *args, **options: asyncio.run(turn_async(*args, **options))
