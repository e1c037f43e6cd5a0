"""A running call, and what it shares with the calls within it: budgets, and what has been done."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .._base.rows import RoleValues
from .._envelope.effects import running_idempotence
from .._envelope.tools import declared_name
from .._failures.failure import Origin
from .._tables.contract import POLICY
from .events import Report
from .streams import holds_stream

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


def current_scope() -> "Scope | None":
    """The innermost call or branch that is running. A task may outlive the one that started it."""
    scope = _current.get()
    while scope is not None and not scope.running:
        scope = scope.outer
    return scope


def own_scope() -> "Scope | None":
    """The call that this code belongs to, or None if that has ended, whatever runs around it."""
    scope = _current.get()
    return scope if scope is not None and scope.running else None


@contextmanager
def outside_any_call() -> Iterator[None]:
    """Runs code that is no part of the running calls, and must not count as their work."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)


def asked_user() -> None:
    """Notes that the running calls have asked the user something, so that none is repeated."""
    if scope := current_scope():
        scope.note_question()


def is_repeat() -> bool:
    """Whether any of the running calls is past its first attempt."""
    scope = current_scope()
    return scope is not None and scope.attempts_in_all() > 0


class Scope:
    """One call, or one branch of `gather`.

    A call that `is_write` would do its work twice if a call around it were repeated. One that
    `is_nameless` goes by its function's name, such as `run`, which other tools may have too.
    """

    def __init__(
        self,
        tool: str | None,
        arguments: Callable[[], Any],
        idempotent: bool | None = None,
        is_write: bool = False,
        is_nameless: bool = False,
    ) -> None:
        self.tool, self.arguments = tool, arguments
        self.idempotent, self.is_write, self.is_nameless = idempotent, is_write, is_nameless
        self.outer: Scope | None = None
        self.running = False
        self.deadline = time.monotonic() + POLICY["deadline_ms"] / 1000
        self.attempts = 0
        self.retried: list[RoleValues] = []
        """The failures of the earlier attempts."""
        self.checkpoint: object = None
        self.unreported: list[tuple[Report, BaseException | None]] = []
        """The failures of inner calls, each with its exception, that this call may yet fail of."""
        self.has_asked = False
        self._resumes = False
        self.inner_failures: dict[str, Origin] = {}
        """By kind, the failures of the calls and branches directly within this attempt."""
        self.inner_result: object = None
        """The last result that a call directly within this one found to be no failure."""
        self.cut_short: Scope | None = None
        """The call directly within this one that was cancelled last."""
        self.may_have_acted = True
        """True unless the call has ended in a failure that shows no sign of an effect."""
        self._running_writes: set[Scope] = set()
        self._finished_a_write = False

    def start(self, outer: "Scope | None") -> None:
        """Makes this the running call, within the one that was running."""
        self.outer = outer
        self._tokens = _current.set(self), running_idempotence.set(self.idempotent)
        self.running = True
        if self.outer is None:
            return
        self.outer.cut_short = None
        self._resumes = self._resumes or self.outer._resumes
        if self._resumes:
            self.note_question()
        if self.is_write:
            for scope in self.outer.outwards():
                scope._running_writes.add(self)

    def end(self, error: BaseException | None) -> None:
        """Tells the calls around this one how it ended."""
        self.running = False
        _current.reset(self._tokens[0])
        running_idempotence.reset(self._tokens[1])
        if self.outer is None:
            return
        if self.is_write:
            for scope in self.outer.outwards():
                if self.may_have_acted:
                    scope._finished_a_write = True
                scope._running_writes.discard(self)
        was_cancelled = error is not None and not isinstance(error, Exception)
        if was_cancelled and (self.outer.cut_short is None or self.is_write):
            self.outer.cut_short = self

    def outwards(self) -> Iterator["Scope"]:
        """This scope, and each one around it."""
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def is_of(self, tool: str | None) -> bool:
        """Whether this is a call of a tool, under any of its certain names."""
        return (declared_name(tool) or tool) == (declared_name(self.tool) or self.tool)

    def has_written(self) -> bool:
        """Whether a write within this call has taken effect, may have, or is still running."""
        return bool(self._running_writes) or self._finished_a_write

    def note_question(self) -> None:
        """Notes that this call has asked the user something, and so have those around it.

        Before the call runs, it means that it resumes with an answer. Any call within it may
        then be the one that asked.
        """
        self._resumes = self._resumes or not self.running
        for scope in self.outwards():
            scope.has_asked = True

    def is_used_up(self) -> bool:
        """Whether another attempt would ask the user again, or find a stream already read."""
        return self.has_asked or holds_stream(self.arguments())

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
