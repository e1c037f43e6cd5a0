"""The attempts at one call: when to repeat it, and what goes up when they end."""

import random
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from .._base.json_values import clip, to_json
from .._base.policy import repeat_is_safe
from .._base.rows import RoleValues
from .._classify.causes import log, passes_through
from .._envelope.policy import policy
from .._envelope.redact import redact, redact_text
from .._envelope.repair import amended, without_retry
from .._envelope.roles import FIELDS, Envelope, by_role
from .._failures.failure import Origin, ToolFailure
from .._results.read import Reading, read
from .._tables.contract import IDEMPOTENT, ROLES
from .._tables.decisions import CHECK_FIRST
from .history import with_history
from .scope import Scope
from .setback import Setback, failure_for, setback_of

_T = TypeVar("_T")
_NO_QUERY = FIELDS.get(ROLES.get("attempted_query", ""), {}).get("placeholder")

watchers: ContextVar[list["Attempts"] | None] = ContextVar("watchers", default=None)
"""Where a call enters itself, for whoever may have to cut it short."""


class Attempts:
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
        self._scope = Scope()
        self._earlier: list[RoleValues] = []
        if (watching := watchers.get()) == []:
            watching.append(self)

    def run(self, attempt: Callable[[], _T]) -> _T:
        """The first result of `attempt` that is no failure. Otherwise raises ToolFailure."""
        outcome: Reading | Exception
        while True:
            try:
                with self._scope:
                    result = attempt()
                if (outcome := read(result)).error is None:
                    return result
            except Exception as error:
                if passes_through(error) or isinstance(error, self._passes):
                    raise
                outcome = error
            if seconds := self._wait_or_raise(outcome):
                time.sleep(seconds)

    async def run_async(self, attempt: Callable[[], Awaitable[_T]]) -> _T:
        """As `run`, for asyncio."""
        import asyncio  # Loaded already if this runs, and slow to import if it never does.

        outcome: Reading | Exception
        while True:
            try:
                with self._scope:
                    result = await attempt()
                if (outcome := read(result)).error is None:
                    return result
            except Exception as error:
                if passes_through(error) or isinstance(error, self._passes):
                    raise
                outcome = error
            await asyncio.sleep(self._wait_or_raise(outcome))

    def with_context(self, envelope: Envelope) -> Envelope:
        """A failure with the call that was tried, and the best of what its attempts achieved."""
        query = by_role(envelope).get("attempted_query", _NO_QUERY)
        if query == _NO_QUERY:
            query = redact(to_json(self._arguments()))
        envelope = amended(envelope, attempts=self._scope.attempts or None, attempted_query=query)
        return with_history(envelope, self._earlier)

    def _wait_or_raise(self, outcome: Reading | Exception) -> float:
        """The seconds to wait before the next attempt. Raises the failure if there is none."""
        setback = setback_of(outcome, self._tool, self._idempotent)
        self._scope.attempts += setback.attempts
        known = by_role(setback.envelope)
        known["attempts"] = self._scope.attempts_in_all()
        if setback.one_step and not self._idempotent:
            known["effect"] = "unknown"
        action = policy.decide(known, self._idempotent, setback.guard).action
        if action != "retry" or not self.repeatable:
            raise self._failure(setback, known)
        backoff = policy.backoff_ms(known["attempts"]) * random.uniform(0.5, 1)
        seconds = max(known.get("retry_after_ms", 0), backoff) / 1000
        if not self._scope.has_time_for(seconds):
            raise self._failure(setback, known)
        self._earlier.append(known)
        said = clip(redact_text(clip(str(known.get("message")), 2000)), 200)
        spent = self._scope.attempts
        log.warning("Retrying %s in %.2f s after attempt %d: %r", self._tool, seconds, spent, said)
        return self._scope.begin_wait(seconds)

    def _failure(self, setback: Setback, known: RoleValues) -> ToolFailure:
        effect = known.get("effect")
        envelope = self.with_context(amended(setback.envelope, effect=effect))
        if policy.invites_retry(known) and not repeat_is_safe(effect, self._idempotent):
            message = f"{known.get('message', '')} {CHECK_FIRST}".strip()
            envelope = without_retry(amended(envelope, message=message))
        one_step = setback.one_step or by_role(envelope).get("effect") == "none"
        origin = Origin(tool=self._tool, attempts=self._scope.attempts, one_step=one_step)
        return failure_for(envelope, setback.exception, origin)
