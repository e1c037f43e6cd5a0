"""The attempts at one call: when to repeat it, and what goes up when they end."""

import random
import time
from collections.abc import Awaitable, Callable
from typing import NoReturn, TypeVar

from .._base.json_values import clip
from .._classify.causes import log, passes_through
from .._envelope.effects import with_warning
from .._envelope.policy import policy
from .._envelope.redact import redact_text
from .._envelope.repair import without_retry
from .._envelope.roles import Envelope, by_role
from .._failures.failure import Origin, ToolFailure
from .._results.read import Reading, read_for
from .history import with_history
from .scope import Scope
from .setback import Setback, failure_for, setback_of
from .signals import is_signal
from .streams import holds_stream

_T = TypeVar("_T")


class Attempts:
    """The attempts at one call of a tool.

    `passes` are exceptions that are not failures of the tool. `last_word` may change the failure
    that goes up.
    """

    def __init__(
        self,
        tool: str | None,
        scope: Scope,
        passes: tuple[type[BaseException], ...] = (),
        last_word: Callable[[Envelope], Envelope] | None = None,
    ) -> None:
        self._tool, self._scope, self._passes, self._last_word = tool, scope, passes, last_word

    def run(self, attempt: Callable[[], _T]) -> _T:
        """The first result of `attempt` that is no failure. Otherwise raises ToolFailure."""
        outcome: Reading | Exception
        with self._scope:
            while True:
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
        with self._scope:
            while True:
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
        with self._scope:
            raise self._failure(self._setback(error))

    def _read(self, result: object) -> Reading:
        return read_for(result, self._tool, self._scope.idempotent)

    def _setback(self, outcome: Reading | Exception) -> Setback:
        setback = setback_of(outcome, self._tool, self._scope)
        self._scope.attempts += setback.attempts
        return setback

    def _is_no_failure(self, error: Exception) -> bool:
        return passes_through(error) or is_signal(error) or isinstance(error, self._passes)

    def _wait_or_raise(self, outcome: Reading | Exception) -> float:
        """The seconds to wait before the next attempt. Raises the failure if there is none."""
        scope, setback = self._scope, self._setback(outcome)
        seconds = self._wait(setback)
        if seconds is None:
            raise self._failure(setback)
        failure = by_role(setback.envelope)
        scope.retried.append(failure)
        said = clip(redact_text(clip(str(failure.get("message")), 2000)), 200)
        log.warning(
            "Retrying %s in %.2f s after attempt %d: %r", self._tool, seconds, scope.attempts, said
        )
        return scope.begin_wait(seconds)

    def _wait(self, setback: Setback) -> float | None:
        """The seconds until the next attempt, or None if there is to be none."""
        scope, failure = self._scope, by_role(setback.envelope)
        failure["attempts"] = scope.attempts_in_all()
        if policy.decide(failure, setback.idempotent, setback.guard).action != "retry":
            return None
        if scope.has_asked or holds_stream(scope.arguments()):
            return None
        backoff = policy.backoff_ms(failure["attempts"]) * random.uniform(0.5, 1)
        seconds = max(failure.get("retry_after_ms", 0), backoff) / 1000
        return seconds if scope.has_time_for(seconds) else None

    def _failure(self, setback: Setback) -> ToolFailure:
        """The exception that goes up. It tells every caller what was found out here."""
        scope = self._scope
        envelope = with_history(setback.envelope, scope)
        failure = by_role(envelope)
        effect = failure.get("effect")
        not_safe = policy.must_check_first(failure, setback.idempotent)
        if not_safe:
            envelope = with_warning(envelope)
        elif scope.has_asked and policy.invites_retry(failure):
            envelope = without_retry(envelope)
        if self._last_word:
            envelope = self._last_word(envelope)
        did_some_work = bool(failure.get("partial_results")) and effect != "none"
        scope.may_have_acted = not_safe or effect == "unknown" or did_some_work
        one_step = setback.one_step or effect == "none"
        origin = Origin(tool=self._tool, attempts=scope.attempts, one_step=one_step)
        return failure_for(envelope, setback.exception, origin)
