"""Retries a call while that is safe and within budget, then sends the failure up whole."""

import functools
import inspect
import random
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar, cast

from .._base.json_values import clip, to_json
from .._base.policy import repeat_is_safe
from .._base.rows import RoleValues
from .._classify.causes import describe, log, passes_through
from .._envelope.policy import policy
from .._envelope.raised import attached_envelope
from .._envelope.redact import redact, redact_text
from .._envelope.repair import amended, without_retry
from .._envelope.roles import FIELDS, Envelope, by_role
from .._failures.lookup import failure_of
from .._results.decide import guard_tripped
from .._results.read import Reading, read
from .._tables.contract import IDEMPOTENT, POLICY, ROLES

_P = ParamSpec("_P")
_T = TypeVar("_T")
_CHECK_FIRST = "The call may have taken effect: check the outcome before trying it again."
_NO_QUERY = FIELDS.get(ROLES.get("attempted_query", ""), {}).get("placeholder")
_MADE_BY = "_recovered"

_enclosing: ContextVar["Recovery | None"] = ContextVar("enclosing", default=None)
watchers: ContextVar[list["Recovery"] | None] = ContextVar("watchers", default=None)
"""Where a recovery enters itself, for whoever may have to cut it short."""
_waiting_off: list[object] = []


def recover(
    *, tool: str | None = None, idempotent: bool | None = None
) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """Makes a function, sync or async, return its value or raise ToolFailure.

        @recover(tool="search_orders")
        def search_orders(customer_id: str) -> list[Order]: ...

    `tool` defaults to the function's name. `idempotent` overrules what the spec says of it.
    """

    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("recover() cannot repeat a generator; collect its items in a function")
        name = tool or getattr(function, "__name__", None)

        def start(*args: Any, **kwargs: Any) -> Recovery:
            recovery = Recovery(name, idempotent, lambda: _arguments(function, args, kwargs))
            # The first attempt may use up an iterator, and a second would then see less.
            recovery.repeatable = not any(
                isinstance(each, Iterator) for each in (*args, *kwargs.values())
            )
            return recovery

        @functools.wraps(function)
        def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
            return start(*args, **kwargs).run(lambda: function(*args, **kwargs))

        @functools.wraps(function)
        async def call_async(*args: _P.args, **kwargs: _P.kwargs) -> Any:
            attempt = cast(Callable[[], Awaitable[Any]], lambda: function(*args, **kwargs))
            return await start(*args, **kwargs).run_async(attempt)

        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return cast(Callable[_P, _T], call_async) if is_async else call

    return decorate


@contextmanager
def no_waiting() -> Iterator[None]:
    """For tests: within it no retry sleeps, in any thread. Waits still spend the deadline."""
    _waiting_off.append(None)
    try:
        yield
    finally:
        _waiting_off.pop()


class Recovery:
    """The attempts at one call. `passes` are exceptions that are not failures of the tool."""

    def __init__(
        self,
        tool: str | None,
        idempotent: bool | None,
        arguments: Callable[[], Any],
        passes: tuple[type[BaseException], ...] = (),
    ) -> None:
        self.repeatable = True
        self._tool, self._arguments, self._passes = tool, arguments, passes
        self._idempotent = IDEMPOTENT.get(tool or "") if idempotent is None else idempotent
        outer = _enclosing.get()
        self._outer = outer if outer and outer._running else None
        self._running: bool = False
        self._deadline: float = time.monotonic() + POLICY["deadline_ms"] / 1000
        self._spent = 0
        self._earlier: list[RoleValues] = []
        if (watching := watchers.get()) == []:
            watching.append(self)

    def run(self, attempt: Callable[[], _T]) -> _T:
        """The first result of `attempt` that is no failure. Otherwise raises ToolFailure."""
        while True:
            with self._attempt() as outcome:
                result = attempt()
                if (reading := read(result)).error is None:
                    return result
                outcome.append(reading)
            if seconds := self._wait_or_raise(outcome[0]):
                time.sleep(seconds)

    async def run_async(self, attempt: Callable[[], Awaitable[_T]]) -> _T:
        """As `run`, for asyncio."""
        import asyncio  # Loaded already if this runs, and slow to import if it never does.

        while True:
            with self._attempt() as outcome:
                result = await attempt()
                if (reading := read(result)).error is None:
                    return result
                outcome.append(reading)
            await asyncio.sleep(self._wait_or_raise(outcome[0]))

    def with_context(self, envelope: Envelope) -> Envelope:
        """A failure with the call that was tried, and the best of what its attempts achieved."""
        known = by_role(envelope)
        history = [known, *reversed(self._earlier)]
        changes: dict[str, Any] = {"attempts": self._spent or None}
        if known.get("attempted_query", _NO_QUERY) == _NO_QUERY:
            changes["attempted_query"] = redact(to_json(self._arguments()))
        if finished := [each for each in history if "partial_results" in each]:
            best = max(finished, key=lambda each: _amount(each["partial_results"]))
            changes["partial_results"] = best["partial_results"]
            changes["omitted"] = best.get("omitted", known.get("omitted"))
        alike = (each for each in history if each["category"] == known["category"])
        changes["alternatives"] = next(
            (e["alternatives"] for e in alike if "alternatives" in e), None
        )
        effects = {each.get("effect") for each in history}
        changes["effect"] = (
            "unknown" if "unknown" in effects else None if None in effects else "none"
        )
        return amended(envelope, **changes)

    @contextmanager
    def _attempt(self) -> Iterator[list[Reading | Exception]]:
        outcome: list[Reading | Exception] = []
        token, self._running = _enclosing.set(self), True
        try:
            yield outcome
        except Exception as error:
            if passes_through(error) or isinstance(error, self._passes):
                raise
            outcome.append(error)
        finally:
            self._running = False
            _enclosing.reset(token)

    def _wait_or_raise(self, outcome: Reading | Exception) -> float:
        """The seconds to wait before the next attempt. Raises the failure if there is none."""
        reading, unsure, spent = self._failure(outcome)
        assert reading.error is not None
        self._spent += spent
        layers = list(self._layers())
        known = by_role(reading.error)
        if unsure:
            known["effect"] = "unknown"
        known["attempts"] = sum(layer._spent for layer in layers)
        decision = policy.decide(known, self._idempotent, guard_tripped(reading, self._tool))
        backoff = policy.backoff_ms(int(known["attempts"])) * random.uniform(0.5, 1)
        seconds: float = (
            max(known.get("retry_after_ms", 0), backoff) if decision.action == "retry" else 0
        )
        seconds /= 1000
        in_time = all(time.monotonic() + seconds <= layer._deadline for layer in layers)
        if decision.action == "retry" and in_time and self.repeatable:
            self._earlier.append(known)
            said = clip(redact_text(clip(str(known.get("message")), 2000)), 200)
            log.warning(
                "Retrying %s in %.2f s after attempt %d: %r", self._tool, seconds, self._spent, said
            )
            for layer in layers if _waiting_off else ():
                layer._deadline -= seconds
            return 0 if _waiting_off else seconds
        envelope = self.with_context(amended(reading.error, effect=known.get("effect")))
        if policy.invites_retry(known) and not repeat_is_safe(
            known.get("effect"), self._idempotent
        ):
            warned = amended(envelope, message=f"{known.get('message', '')} {_CHECK_FIRST}".strip())
            envelope = without_retry(warned)
        raise self._raised(envelope, outcome, unsure)

    def _failure(self, outcome: Reading | Exception) -> tuple[Reading, bool, int]:
        """A failed attempt, whether its effect is in doubt, and the attempts that it stands for."""
        raw = isinstance(outcome, Exception) and attached_envelope(outcome) is None
        if isinstance(outcome, Exception) and raw:
            reading = Reading("error", describe(outcome, self._tool, bool(self._idempotent)))
        else:
            reading = read(outcome)
        known = by_role(reading.error or {})
        tool, spent, partial = getattr(outcome, _MADE_BY, (self._tool, 1, False))
        # An inner layer speaks only for its own step, not for those before it in this tool.
        unsure = raw or (partial and tool != self._tool)
        return reading, unsure and not self._idempotent, int(known.get("attempts", spent))

    def _raised(self, envelope: Envelope, outcome: Reading | Exception, unsure: bool) -> Exception:
        failure: Any = failure_of(envelope)
        raw = False
        if isinstance(outcome, Exception):
            raw = attached_envelope(outcome) is None
            failure.__cause__ = outcome
            if type(outcome) is not type(failure) and isinstance(outcome, type(failure)):
                failure.__class__ = type(outcome)  # The user's own subclass.
                failure.__dict__ = vars(outcome) | vars(failure)
        partial = raw or unsure or by_role(envelope).get("effect") == "none"
        setattr(failure, _MADE_BY, (self._tool, self._spent, partial))
        return cast(Exception, failure)

    def _layers(self) -> Iterator["Recovery"]:
        layer: Recovery | None = self
        while layer is not None:
            yield layer
            layer = layer._outer


def _amount(value: Any) -> int:
    """How much a partial result holds."""
    if isinstance(value, Mapping):
        return sum(map(_amount, value.values()))
    return len(value) if isinstance(value, list) else 1


def _arguments(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    try:
        named = inspect.signature(function).bind(*args, **kwargs).arguments
    except (TypeError, ValueError):
        return {"args": args, **kwargs}
    return {name: value for name, value in named.items() if name not in ("self", "cls")}
