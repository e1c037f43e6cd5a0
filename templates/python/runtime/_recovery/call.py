"""One call of a tool under the contract: its guards, its retries and its failure."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn, TypeVar

from .._base.json_values import to_json
from .._base.parse import json_or_text
from .._classify.causes import describe
from .._classify.diagnosis import Diagnosis, envelope_of
from .._classify.lost_answers import answer_was_lost
from .._envelope.effects import with_unknown_effect, with_warning
from .._envelope.roles import Envelope
from .._envelope.tools import idempotence, key_argument
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .attempts import Attempts
from .holds import Success
from .memory import GuardMemory
from .reporting import take_over
from .scope import Scope
from .scope import asked_user as asked_user
from .scope import is_repeat as is_repeat
from .setback import beneath_recover as beneath_recover

_T = TypeVar("_T")


class Call:
    """Runs attempts, and gives the first result that is no failure or raises ToolFailure.

    `tool` is the name as it was called. `idempotent` is the user's own word on it, and `hints`
    are the tool's MCP annotations. `assume_unsafe` takes a tool of which nothing is known as not
    idempotent. `meaning` gives what an SDK's exception stands for, or None if it stands for
    itself. `passes` are exceptions that are no failures. Without a `memory`, no guard is enforced.
    """

    def __init__(
        self,
        tool: str,
        arguments: object,
        idempotent: bool | None = None,
        *,
        hints: object = None,
        assume_unsafe: bool = False,
        meaning: Callable[[Exception], Exception | None] = lambda error: None,
        passes: tuple[type[BaseException], ...] = (),
        memory: GuardMemory | None = None,
        conversation: str = "",
    ) -> None:
        self._tool, self._meaning, self._passes = tool, meaning, passes
        self._memory, self._conversation = memory, conversation
        self._admitted, self._began = False, time.time()
        # The memory must see the arguments as they were sent, and a tool may change them.
        self._sent = None if memory is None else to_json({} if arguments is None else arguments)
        settled = idempotence(
            tool, arguments, stated=idempotent, hints=hints, assume_unsafe=assume_unsafe
        )
        # A key makes this call safe to repeat, but a repeat of its caller may bring a new key.
        is_write = settled is False or (idempotent is None and key_argument(tool) is not None)
        self._scope = Scope(tool, lambda: arguments, settled, is_write)
        self._attempts = Attempts(self._scope, passes, self._record_failure, is_served=True)

    def run(self, attempt: Callable[[], _T]) -> _T:
        """Makes the call, unless a guard refuses it."""

        def once() -> _T:
            try:
                return attempt()
            except Exception as error:
                meant = self._meant(error)
            raise meant  # Outside the handler, so that it keeps its own context.

        self._check_guards()
        result = self._attempts.run(once)
        self._record(Success(self._began))
        return result

    async def run_async(self, attempt: Callable[[], Awaitable[_T]]) -> _T:
        """As `run`, for asyncio."""

        async def once() -> _T:
            try:
                return await attempt()
            except Exception as error:
                meant = self._meant(error)
            except BaseException:
                self._record_cancellation()
                raise
            raise meant

        self._check_guards()
        result = await self._attempts.run_async(once)
        self._record(Success(self._began))
        return result

    def fail(self, error: Exception) -> NoReturn:
        """Raises the ToolFailure for an exception that arose where no retry is possible."""
        self._check_guards()
        self._attempts.fail(self._meant(error))

    def asked_user(self) -> None:
        """Notes that the call has asked the user something, so that it is not repeated."""
        self._scope.note_question()

    def _check_guards(self) -> None:
        # Only once, as a refusal says that the call was not run.
        if self._memory is None or self._admitted:
            return
        refusal = self._memory.check(
            self._tool, conversation=self._conversation, arguments=self._sent
        )
        if refusal:
            raise failure_of(refusal)
        self._admitted = True

    def _record(self, outcome: Exception | Success) -> Envelope | None:
        if self._memory is None:
            return None
        return self._memory.record(
            self._tool,
            outcome,
            conversation=self._conversation,
            arguments=self._sent,
            idempotent=self._scope.idempotent,
        )

    def _record_failure(self, envelope: Envelope) -> Envelope:
        return self._record(failure_of(envelope)) or envelope

    def _record_cancellation(self) -> None:
        """A client that times out cancels, and its model may then send the same write again."""
        scope = self._scope
        if scope.idempotent is False or (scope.has_written() and not scope.idempotent):
            cancelled = Diagnosis("transient", "The call was cancelled.", "cancelled")
            self._record_failure(with_warning(with_unknown_effect(envelope_of(cancelled, None))))

    def _meant(self, error: Exception) -> Exception:
        """What an exception stands for, with the exception itself behind it for the log."""
        meant = self._translated(error)
        if meant is not error:
            take_over(self._scope, error)
        if isinstance(meant, ToolFailure) and meant.__traceback__ is None and meant is not error:
            meant.__cause__ = meant.__cause__ or beneath_recover(error)
        return meant

    def _translated(self, error: Exception) -> Exception:
        while True:
            raw = beneath_recover(error)
            if answer_was_lost(raw):
                return self._lost(raw)
            if isinstance(raw, self._passes):
                return raw
            if (meant := self._meaning(raw)) is None:
                return error
            error = meant

    def _lost(self, error: Exception) -> Exception:
        """The failure for a request that got no answer."""
        idempotent = self._scope.idempotent
        envelope = describe(ConnectionError(f"No answer came. {error}"), self._tool, idempotent)
        failure = failure_of(with_unknown_effect(envelope, idempotent))
        failure.__cause__ = error
        return failure


def decoded(value: object) -> Any:
    """JSON text as its value. Anything else, such as a model's broken JSON, stays as it is."""
    return json_or_text(value) if isinstance(value, str) else value
