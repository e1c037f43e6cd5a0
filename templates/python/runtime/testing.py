"""Failures for tests: a sample of each code, and a way to make a tool fail on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._envelope.tools import declared_name
from ._failures.failure import ToolFailure
from ._failures.lookup import failure_of
from ._recovery.injection import injected, sample
from ._tables.contract import ERRORS, TOOLS

__all__ = ["inject", "samples"]


def samples(tool: str | None = None) -> dict[str, ToolFailure]:
    """A valid failure for each code, by code. With a `tool`, for the codes that it declares."""
    if tool is None:
        return {code: failure_of(sample(code)) for code in ERRORS}
    if (name := declared_name(tool)) is None:
        raise ValueError(f"the spec declares no tool {tool!r}")
    return {code: failure_of(sample(code)) for code in TOOLS[name]["errors"]}


@contextmanager
def inject(tool: str, what: str, times: int = 1) -> Iterator[None]:
    """Fails the first attempts at a tool, under `recover` and under every adapter.

        with inject("process_refund", "lost-reply"):
            run_the_agent()

    `what` is a code, a category, or "lost-reply", which runs the call and loses its answer.
    Raises AssertionError at the end if the tool was never called.
    """
    unused = f"{what} was never injected: no call of {tool!r} ran under recover or an adapter"
    with injected(tool, what, times) as injection:
        try:
            yield
        except ToolFailure as failure:  # A test that expects a failure would take this for it.
            if injection.left == times:
                raise AssertionError(unused) from failure
            raise
    if injection.left == times:
        raise AssertionError(unused)
