"""The attempts at one call: whether to repeat it, and after what wait."""

import random
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from .._base.rows import RoleValues
from .._classify.causes import passes_through
from .._envelope.policy import policy
from .._envelope.repair import amended
from .._envelope.roles import Envelope, by_role
from .._results.read import Reading, read_for
from .giving_up import give_up
from .injection import Injection, take_injection
from .reporting import Running, report_retry, take_over
from .scope import Scope
from .setback import Setback, report_of, setback_of
from .signals import is_signal

_T = TypeVar("_T")


class Attempts:
    """The attempts at one call of a tool.

    `passes` are exceptions that are not failures of the tool. `last_word` may change the failure
    that goes up. A call `is_served` if an SDK runs it, perhaps in a task of its own.
    """

    def __init__(
        self,
        scope: Scope,
        passes: tuple[type[BaseException], ...] = (),
        last_word: Callable[[Envelope], Envelope] | None = None,
        is_served: bool = False,
    ) -> None:
        self._scope, self._passes = scope, passes
        self._last_word, self._is_served = last_word, is_served

    def run(self, attempt: Callable[[], _T]) -> _T:
        """The first result of `attempt` that is no failure. Otherwise raises ToolFailure."""
        outcome: Reading | Exception
        with Running(self._scope):
            while True:
                if injection := self._injection():
                    if injection.runs_the_call:
                        with self._losing_failures():
                            attempt()
                    outcome = injection.failure()
                else:
                    try:
                        result = attempt()
                        if (outcome := self._read(result)).error is None:
                            return result
                    except Exception as error:
                        if self._is_no_failure(error):
                            raise
                        outcome = error
                if seconds := self._wait_or_raise(outcome):
                    time.sleep(seconds)

    async def run_async(self, attempt: Callable[[], Awaitable[_T]]) -> _T:
        """As `run`, for asyncio."""
        import asyncio  # Loaded already if this runs, and slow to import if it never does.

        outcome: Reading | Exception
        with Running(self._scope):
            while True:
                if injection := self._injection():
                    if injection.runs_the_call:
                        with self._losing_failures():
                            await attempt()
                    outcome = injection.failure()
                else:
                    try:
                        result = await attempt()
                        if (outcome := self._read(result)).error is None:
                            return result
                    except Exception as error:
                        if self._is_no_failure(error):
                            raise
                        outcome = error
                await asyncio.sleep(self._wait_or_raise(outcome))

    def fail(self, error: Exception) -> NoReturn:
        """Ends the call with an exception, and makes no further attempt."""
        if self._is_no_failure(error):
            raise error
        with Running(self._scope):
            raise give_up(self._setback(error), self._scope, self._last_word)

    def _injection(self) -> Injection | None:
        scope = self._scope
        if scope.outer is not None and scope.outer.is_of(scope.tool):
            return None  # An adapter around `recover` has had its turn at this attempt.
        return take_injection(scope.tool, is_served=self._is_served)

    @contextmanager
    def _losing_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._is_no_failure(error):
                raise
            take_over(self._scope, error)

    def _read(self, result: object) -> Reading:
        scope = self._scope
        reading = read_for(result, scope.tool, scope.idempotent)
        if reading.error is None and scope.outer is not None:
            scope.outer.inner_result = result
        return reading

    def _is_no_failure(self, error: Exception) -> bool:
        return passes_through(error) or is_signal(error) or isinstance(error, self._passes)

    def _setback(self, outcome: Reading | Exception) -> Setback:
        take_over(self._scope, outcome)
        setback = setback_of(outcome, self._scope)
        self._scope.attempts += setback.attempts
        return setback

    def _wait_or_raise(self, outcome: Reading | Exception) -> float:
        """The seconds to wait before the next attempt. Raises the failure if there is none."""
        scope, setback = self._scope, self._setback(outcome)
        failure = by_role(setback.envelope)
        failure["attempts"] = scope.attempts_in_all()
        decision = policy.decide(failure, setback.idempotent, setback.guard)
        seconds = self._wait(failure) if decision.action == "retry" else None
        if seconds is None:
            raise give_up(setback, scope, self._last_word)
        scope.retried.append(failure)
        scope.inner_failures = {}
        envelope = amended(setback.envelope, attempts=scope.attempts)
        decision = decision._replace(wait_ms=round(seconds * 1000))
        report_retry(report_of(setback, scope, envelope, decision))
        return scope.begin_wait(seconds)

    def _wait(self, failure: RoleValues) -> float | None:
        """The seconds until a retry that the policy allows, or None if this call rules it out."""
        scope = self._scope
        if scope.is_used_up():
            return None
        backoff = policy.backoff_ms(scope.attempts_in_all()) * random.uniform(0.5, 1)
        seconds = max(failure.get("retry_after_ms", 0), backoff) / 1000
        return seconds if scope.has_time_for(seconds) else None
