"""Puts a loop of your own, on a model provider's plain SDK, on the contract."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._base.json_values import as_text, to_json
from .._envelope.effects import with_unknown_effect
from .._envelope.roles import Envelope
from .._failures.failure import ToolFailure
from .._recovery.memory import GuardMemory
from .._results.providers import Provider, from_report
from .._results.read import read
from .._tables.contract import ROLES
from ._loop_calls import (
    REPORT_ERROR,
    ToolCall,
    calls_among,
    check_provider,
    failure_block,
    success_block,
)
from ._loop_replies import CUT, UNFINISHED, failure_for, reply_of
from ._loop_turn import Turn

__all__ = ["outcome", "run_tools"]


async def run_tools(
    calls: Iterable[object] | None,
    tools: Mapping[str, Callable[..., Any]],
    *,
    provider: Provider,
    memory: GuardMemory | None = None,
    conversation: str = "",
    timeout: float | None = None,
) -> list[Any]:
    """Runs a reply's tool calls side by side, and gives one result block for each, in order.

        results = await run_tools(reply.content, {"search": search}, provider="anthropic")

    Items that are no calls, such as text, are skipped. Pass the same `memory` each turn, or the
    guards last for this one only. `timeout` is the seconds for each call, retries included.
    """
    check_provider(provider)
    if isinstance(calls, str | Mapping) or hasattr(calls, "model_dump"):
        raise TypeError("run_tools() takes a list of calls, such as a reply's content")
    if not isinstance(tools, Mapping) or not all(map(callable, tools.values())):
        raise TypeError("run_tools() takes the tools as a mapping of names to functions")
    wanted = calls_among(calls or (), provider)
    turn = Turn(tools, GuardMemory() if memory is None else memory, conversation, timeout)

    async def answer(call: ToolCall) -> dict[str, Any]:
        if call.name == REPORT_ERROR and REPORT_ERROR not in tools:
            return failure_block(call, _reported(call), provider)
        try:
            result = await turn.run(call.name, call.arguments)
        except ToolFailure as failure:
            return failure_block(call, failure.envelope, provider)
        return success_block(call, to_json(result), provider)

    blocks = await asyncio.gather(*map(answer, wanted), return_exceptions=True)
    turn.end()
    for each in blocks:
        if isinstance(each, BaseException):  # No failure, but a signal to pause or stop the run.
            raise each
    return blocks


def outcome(reply: object, *, provider: Provider) -> str | Envelope:
    """A subagent's last reply: the text of its answer, or else the envelope of its failure.

        return outcome(await client.messages.create(...), provider="anthropic")

    It failed if it called `report_error`, was refused, was cut off, or has not answered yet.
    """
    check_provider(provider)
    said = reply_of(reply, provider)
    report = next((each for each in said.calls if each.name == REPORT_ERROR), None)
    if report and said.ending is None:
        return _reported(report)
    if report and said.ending is CUT and ROLES["category"] in as_text(to_json(report.arguments)):
        return with_unknown_effect(_reported(report))  # The part that was lost may have warned.
    if said.ending or said.calls:
        return failure_for(said, said.ending or UNFINISHED)
    return read(said.text).error or said.text


def _reported(call: ToolCall) -> Envelope:
    given = call.arguments
    return from_report(given if isinstance(given, Mapping) else as_text(to_json(given)))
