"""What calls that run within each other share: one budget of attempts, and their deadlines."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .._tables.contract import POLICY

_current: ContextVar["Scope | None"] = ContextVar("scope", default=None)
_waiting_off: list[object] = []


@contextmanager
def no_waiting() -> Iterator[None]:
    """For tests: within it no retry sleeps, in any thread. Waits still spend the deadline."""
    _waiting_off.append(None)
    try:
        yield
    finally:
        _waiting_off.pop()


class Scope:
    """One call, as the calls within it see it. Each attempt runs in `with scope:`."""

    def __init__(self) -> None:
        outer = _current.get()
        # A task may outlive the call that started it, and is then on its own.
        self.outer = outer if outer and outer.running else None
        self.running: bool = False
        self.attempts = 0
        self.deadline = time.monotonic() + POLICY["deadline_ms"] / 1000

    def __enter__(self) -> None:
        self._token, self.running = _current.set(self), True

    def __exit__(self, *_: object) -> None:
        self.running = False
        _current.reset(self._token)

    def outwards(self) -> Iterator["Scope"]:
        """This scope, and each one around it."""
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def attempts_in_all(self) -> int:
        """The attempts that have been spent of the shared budget."""
        return sum(scope.attempts for scope in self.outwards())

    def has_time_for(self, seconds: float) -> bool:
        """Whether a wait would end within every deadline."""
        return all(time.monotonic() + seconds <= scope.deadline for scope in self.outwards())

    def begin_wait(self, seconds: float) -> float:
        """The seconds to sleep for a wait. Under `no_waiting`, the deadlines move instead."""
        if not _waiting_off:
            return seconds
        for scope in self.outwards():
            scope.deadline -= seconds
        return 0
