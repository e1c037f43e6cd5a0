"""One call of a tool under the contract: its guards, its retries and its failure."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from .._base.json_values import loose, to_json
from .._classify.lost_answers import answer_was_lost
from .._failures.failure import ToolFailure
from .._failures.lookup import failure_of
from .._results.providers import json_or_text
from .._tables.contract import IDEMPOTENT
from .attempts import Attempts
from .memory import GuardMemory
from .setback import origin_of

_T = TypeVar("_T")
# Model providers allow neither character in a name, so a tool may be known by either spelling.
_SPEC_NAMES = {name.replace(".", "_").replace("/", "_"): name for name in IDEMPOTENT}
_SPEC_NAMES |= {name: name for name in IDEMPOTENT}


class Call:
    """Runs attempts, and gives the first result that is no failure or raises ToolFailure.

    `meaning` gives what an SDK's exception stands for, or None if it stands for itself. `passes`
    are the SDK's signals, which are no failures. Without a `memory`, no guard is enforced.
    """

    def __init__(
        self,
        tool: str,
        arguments: object,
        idempotent: bool | None,
        *,
        meaning: Callable[[Exception], Exception | None] = lambda error: None,
        passes: tuple[type[BaseException], ...] = (),
        memory: GuardMemory | None = None,
        conversation: str = "",
    ) -> None:
        tool = _SPEC_NAMES.get(tool, tool)
        self._tool, self._meaning, self._passes = tool, meaning, passes
        self._memory, self._conversation = memory, conversation
        self._attempts = Attempts(tool, idempotent, lambda: arguments, passes)

    def run(self, attempt: Callable[[], _T]) -> _T:
        def once() -> _T:
            try:
                return attempt()
            except Exception as error:
                meant = self._meant(error)
            raise meant  # Outside the handler, so that it keeps its own context.

        with self._guarded():
            return self._attempts.run(once)

    async def run_async(self, attempt: Callable[[], Awaitable[_T]]) -> _T:
        async def once() -> _T:
            try:
                return await attempt()
            except Exception as error:
                meant = self._meant(error)
            raise meant

        with self._guarded():
            return await self._attempts.run_async(once)

    def fail(self, error: Exception) -> NoReturn:
        """Raises the ToolFailure for an exception that arose where no retry is possible."""

        def attempt() -> NoReturn:
            raise error

        self._attempts.repeatable = False
        self.run(attempt)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        if self._memory is None:
            yield
            return
        if refusal := self._memory.check(self._tool, conversation=self._conversation):
            raise failure_of(refusal)
        try:
            yield
        except ToolFailure as failure:
            passed_on = self._memory.record(self._tool, failure, conversation=self._conversation)
            raise failure_of(passed_on or failure.envelope) from failure
        self._memory.record(self._tool, None, conversation=self._conversation)

    def _meant(self, error: Exception) -> Exception:
        while True:
            raw = beneath_recover(error)
            if answer_was_lost(raw):
                lost = ConnectionError(f"No answer came. {raw}")
                lost.__cause__ = raw
                return lost
            if isinstance(raw, self._passes):
                return raw
            if (meant := self._meaning(raw)) is None:
                return error
            error = meant


def beneath_recover(error: Exception) -> Exception:
    """What a function raised before `recover`, which knows no SDK, made a failure of it."""
    while origin_of(error) and isinstance(error.__cause__, Exception):
        error = error.__cause__
    return error


def is_idempotent(tool: str, annotations: object) -> bool | None:
    """What the spec says of a tool, or else its own read-only or idempotent hint."""
    if (stated := IDEMPOTENT.get(_SPEC_NAMES.get(tool, tool))) is not None:
        return bool(stated)
    given = to_json(annotations) or {}
    hints = {loose(key).removesuffix("hint"): value for key, value in given.items()}
    hint = hints.get("readonly") or hints.get("idempotent")
    return None if hint is None else hint is True


def decoded(value: object) -> Any:
    """JSON text as its value. Anything else, such as a model's broken JSON, stays as it is."""
    return json_or_text(value) if isinstance(value, str) else value
