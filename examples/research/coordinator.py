"""A coordinator sends three subagents out, and its answer names what they could not find out.

errcontract generate examples/research/errors.yaml
PYTHONPATH=examples/research/generated/python python examples/research/coordinator.py

It talks to a scripted local server. With `--live MODEL` and ANTHROPIC_API_KEY it talks to the real
API instead. That has not been tested.
"""

import argparse
import asyncio
import json
import logging
from pathlib import Path
from typing import Any

import scripted_model
from anthropic import AsyncAnthropic
from research_errors import GuardMemory, checkpoint, dumps, gather, on_failure, read
from research_errors.adapters.loop import outcome, run_tools
from sources import TOOLS

GENERATED = Path(__file__).parent / "generated" / "tools"
DEFINITIONS = json.loads((GENERATED / "anthropic.json").read_text("utf-8"))
PROMPT = (GENERATED / "prompt.md").read_text("utf-8")
MAX_TURNS = 8

TASKS = {
    "news": "Sum up this year's news on heat pumps.",
    "market": "Find the size of the market for heat pumps.",
    "patents": "List all the patents on heat pumps.",
}


async def subagent(client: AsyncAnthropic, model: str, task: str) -> str | dict[str, Any]:
    """The answer to a task, or the envelope of a failure."""
    messages: list[Any] = [{"role": "user", "content": task}]
    memory, found = GuardMemory(), []
    for _ in range(MAX_TURNS):
        reply = await client.messages.create(
            model=model, max_tokens=4000, system=PROMPT, tools=DEFINITIONS, messages=messages
        )
        names = [block.name for block in reply.content if block.type == "tool_use"]
        if reply.stop_reason != "tool_use" or "report_error" in names:
            break
        results = await run_tools(reply.content, TOOLS, provider="anthropic", memory=memory)
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": results})
        found += [each["content"] for each in results if read(each).kind == "ok"]
        if found:
            checkpoint(found)  # If time runs out, the coordinator still gets these.
    return outcome(reply, provider="anthropic")


async def coordinate(client: AsyncAnthropic, model: str, timeout: float) -> None:
    branches = {name: subagent(client, model, task) for name, task in TASKS.items()}
    report = await gather(branches, timeout=timeout)
    print(report)

    gaps = {name: json.loads(dumps(gap)) for name, gap in report.gaps.items()}
    findings = json.dumps({"results": report.results, "gaps": gaps})
    reply = await client.messages.create(
        model=model,
        max_tokens=4000,
        system=f"Write a short briefing on heat pumps from your subagents' findings.\n{report}",
        messages=[{"role": "user", "content": findings}],
    )
    answer = outcome(reply, provider="anthropic")
    if not isinstance(answer, str):
        raise SystemExit(f"No briefing: {dumps(answer)}")
    print(f"\n{answer}")


async def main(live_model: str | None) -> None:
    if live_model:
        async with AsyncAnthropic() as client:
            await coordinate(client, live_model, timeout=90)
    else:
        async with AsyncAnthropic(base_url=scripted_model.start(), api_key="none") as client:
            await coordinate(client, "scripted", timeout=5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Research heat pumps with three subagents.")
    parser.add_argument("--live", metavar="MODEL", help="use this model of the real API (untested)")
    logging.getLogger("research_errors").addHandler(logging.NullHandler())  # No tracebacks here.
    on_failure(lambda event: print(f"{event.tool} failed: {event.decision.action}"))
    asyncio.run(main(parser.parse_args().live))
