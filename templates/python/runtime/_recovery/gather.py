"""Runs branches side by side, so that one failure costs only its own branch."""

import math
from collections.abc import Awaitable, Mapping
from typing import Any, Generic, TypeVar

from .._base.json_values import as_text, clip, encode
from .._envelope.roles import Envelope, by_role
from .._envelope.unwrap import unwrap
from .._results.dumps import dumps
from .._results.read import Reading, read
from .gaps import gap_of
from .reporting import Running
from .scope import Scope
from .signals import is_pause

_T = TypeVar("_T")
_SUMMARY_WIDTH = 200


class Gathered(Generic[_T]):
    """The `results` of the branches that worked, and an envelope in `gaps` for each other."""

    def __init__(self, results: dict[str, _T], gaps: dict[str, Envelope]) -> None:
        self.results, self.gaps = results, gaps

    @property
    def complete(self) -> bool:
        """Whether every branch worked. One that found nothing did."""
        return not self.gaps

    def __str__(self) -> str:
        """A few lines for a coordinator's prompt. They start by saying whether there are gaps."""
        total = len(self.results) + len(self.gaps)
        lines = [f"COMPLETE: all {total} branches finished."]
        if self.gaps:
            lines = [f"INCOMPLETE: {len(self.gaps)} of {total} branches failed. Name each gap."]
        lines += [f"- {encode(name)} FAILED {_summary(gap)}" for name, gap in self.gaps.items()]
        for name, result in self.results.items():
            found = "nothing" if read(result).kind == "empty" else "data"
            lines.append(f"- {encode(name)} finished and found {found}.")
        return "\n".join(lines)


async def gather(
    branches: Mapping[str, Awaitable[_T]], *, timeout: float | None = None
) -> Gathered[_T]:
    """Awaits every branch. One that fails, or outlasts `timeout` seconds, becomes a gap.

    report = await gather({"orders": find_orders(), "stock": check_stock()}, timeout=10)
    """
    import asyncio  # Loaded already if this runs, and slow to import if it never does.

    results: dict[str, _T] = {}
    gaps: dict[str, Envelope] = {}
    pauses: list[BaseException] = []

    async def run(name: str, branch: Awaitable[_T]) -> None:
        scope, limit = Scope(None, dict), asyncio.timeout(timeout)
        scope.deadline = math.inf  # Each call in a branch has a deadline of its own.
        outcome: Reading | BaseException
        with Running(scope):
            try:
                async with limit:
                    result = await branch
                # A call knows its tool, whose data may look like a failure.
                if result is scope.inner_result or (outcome := read(result)).error is None:
                    results[name] = result
                    return
            except (Exception, asyncio.CancelledError) as error:
                task = asyncio.current_task()
                if task and task.cancelling():  # All is being cancelled, not just this branch.
                    raise
                if is_pause(error):
                    pauses.append(error)
                    return
                outcome = error
            gaps[name] = gap_of(outcome, name, timeout if limit.expired() else None, scope)

    await asyncio.gather(*(run(name, branch) for name, branch in branches.items()))
    if pauses:
        raise pauses[0]
    return Gathered(
        {name: results[name] for name in branches if name in results},
        {name: gaps[name] for name in branches if name in gaps},
    )


def _summary(gap: Envelope) -> str:
    shown = by_role(unwrap(dumps(gap)).failure or {})
    parts = [f"({shown['category']}): {_quoted(shown.get('message', ''))}"]
    if "attempted_query" in shown:
        parts.append(f"Tried: {_quoted(shown['attempted_query'])}")
    if partial := by_role(gap).get("partial_results"):
        count = f"{len(partial)} " if isinstance(partial, list) else ""
        parts.append(f"Has {count}partial results, which are not the whole answer.")
    if alternatives := shown.get("alternatives"):
        parts.append(f"Alternatives: {_quoted(alternatives)}")
    return " ".join(parts)


def _quoted(value: Any) -> str:
    """Someone else's text, on one line, so that it cannot pose as a line of the summary."""
    text = encode(value) if isinstance(value, str) else as_text(value)
    return clip(" ".join(text.split()), _SUMMARY_WIDTH)
