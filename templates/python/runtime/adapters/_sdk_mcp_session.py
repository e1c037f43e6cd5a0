"""Keeps a retry from showing in an MCP session: progress only rises, and nobody is asked twice."""

import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .._recovery.call import asked_user, is_repeat

_Method = Callable[..., Awaitable[Any]]
ELICITATION = "elicitation/create"
_WATCHED = f"watched by {__name__}"  # Each contract's package has a mark of its own.


class Progress:
    """The highest progress that one call has reported, over all of its attempts."""

    def __init__(self) -> None:
        self._highest = -math.inf

    def admits(self, progress: float, *, repeating: bool) -> bool:
        """Whether to pass a report on. A repeat is silent until it gets further than before."""
        if repeating and progress <= self._highest:
            return False
        self._highest = max(progress, self._highest)
        return True


_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def watching(session: Any) -> Iterator[None]:
    """Watches what a server's session sends for the call within. It may be None."""
    # The session keeps its identity, since servers use it as a key. In mcp 1.x all the calls of a
    # connection share it, so its methods are wrapped once and find their call by context.
    if session is not None and _WATCHED not in vars(session):
        vars(session)[_WATCHED] = True
        session.send_request = _noting_questions(session.send_request)
        session.send_progress_notification = _rising(session.send_progress_notification, 1)
        if hasattr(session, "report_progress"):
            session.report_progress = _rising(session.report_progress, 0)
    token = _progress.set(_progress.get() or Progress())
    try:
        yield
    finally:
        _progress.reset(token)


def _noting_questions(send: _Method) -> _Method:
    async def send_request(request: Any, *args: Any, **kwargs: Any) -> Any:
        if getattr(request, "root", request).method == ELICITATION:
            asked_user()
        return await send(request, *args, **kwargs)

    return send_request


def _rising(send: _Method, position: int) -> _Method:
    """Filters a method whose argument `progress` is at a position."""

    async def send_progress(*args: Any, **kwargs: Any) -> None:
        value = args[position] if len(args) > position else kwargs["progress"]
        progress = _progress.get()
        if progress is None or progress.admits(value, repeating=is_repeat()):
            await send(*args, **kwargs)

    return send_progress
