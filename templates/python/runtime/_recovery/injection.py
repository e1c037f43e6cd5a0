"""Fails a tool's first attempts on purpose, for `testing.inject` and the proxy's `--inject`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .._classify.diagnosis import Diagnosis, envelope_of
from .._envelope.defaults import defaults
from .._envelope.effects import with_unknown_effect
from .._envelope.repair import repair
from .._envelope.roles import Envelope, wire
from .._envelope.tools import canonical_name, possible_names
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._tables.contract import CATEGORIES, ERRORS

LOST_REPLY = "lost-reply"

_of_this_context: ContextVar[tuple["Injection", ...]] = ContextVar("injections", default=())
_of_main_thread: list["Injection"] = []
_lock = threading.Lock()


class Injection:
    """Failures that are waiting for a tool's attempts."""

    def __init__(self, tool: str, what: str, times: int) -> None:
        if what != LOST_REPLY and what not in ERRORS and what not in CATEGORIES:
            raise ValueError(f"{what!r} is not a code, a category or {LOST_REPLY!r}")
        if times < 1:
            raise ValueError(f"a failure is injected at least once, not {times} times")
        self.tool, self.what, self.left = canonical_name(tool), what, times
        self.runs_the_call = what == LOST_REPLY
        self.is_open = True

    def fits(self, tool: str) -> bool:
        """Whether it is for a tool, under any of its names."""
        return self.tool == tool or self.tool in possible_names(tool)

    def failure(self) -> ToolFailure:
        """A new exception for one attempt."""
        if self.what in ERRORS:
            return failure_of(sample(self.what))
        if self.what == LOST_REPLY:
            lost = Diagnosis("transient", "The call was made, but no answer came.", LOST_REPLY)
            return failure_of(with_unknown_effect(envelope_of(lost, None)))
        message = wire(message=f"An injected failure of the category {self.what}.")
        return failure_of(repair(defaults(self.what, None, {}) | message).envelope)


def sample(code: str) -> Envelope:
    """A valid failure of a code, with a placeholder for each required detail."""
    rule = ERRORS[code].get("details", {})
    details = {key: rule["properties"][key].get("placeholder") for key in rule.get("required", ())}
    return repair(defaults(ERRORS[code]["category"], code, details)).envelope


@contextmanager
def injected(tool: str, what: str, times: int = 1) -> Iterator[Injection]:
    """Within it, a tool's first attempts fail with a code, a category or a lost reply."""
    injection = Injection(tool, what, times)
    token = _of_this_context.set((*_of_this_context.get(), injection))
    if is_main := _on_main_thread():
        _of_main_thread.append(injection)
    try:
        yield injection
    finally:
        injection.is_open = False
        _of_this_context.reset(token)
        if is_main:
            _of_main_thread.remove(injection)


def has_injections() -> bool:
    """Whether any failure may be waiting, for a caller that finds a tool's name only slowly."""
    return bool(_of_this_context.get() or _of_main_thread)


def take_injection(tool: str | None, *, is_served: bool) -> Injection | None:
    """The injection that fails this attempt at a tool, if there is one.

    Tests that run side by side each see their own. Worker threads and a server's tasks have no
    test's context, and see those of the main thread.
    """
    if tool is None or not has_injections():
        return None
    with _lock:
        reachable = [each for each in _of_this_context.get() if each.is_open]
        if not reachable and (is_served or not _on_main_thread()):
            reachable = list(_of_main_thread)
        for injection in reachable:
            if injection.left and injection.fits(tool):
                injection.left -= 1
                return injection
    return None


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
