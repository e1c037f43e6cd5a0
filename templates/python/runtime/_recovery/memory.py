"""Stops the calls that a model should not make again."""

import math

from .._envelope.guarded import is_guarded
from .._envelope.logs import log
from .._envelope.redact import redact_text
from .._envelope.rewording import causes_of
from .._envelope.roles import Envelope
from .._envelope.tools import canonical_name, possible_names
from .._results.read import read
from .holds import Success
from .refusals import refusal, unchecked
from .remember import remember
from .reporting import report_outcome
from .state import State
from .stores import MemoryStore, Store


class GuardMemory:
    """Refuses a tool that tripped a guard, a write that may have happened, and a failing loop.

    Ask `check` before each call and tell `record` after it, both with the call's `arguments`.
    It may be shared between threads, and between processes through a `store`.
    """

    def __init__(self, *, store: Store | None = None) -> None:
        self._store = MemoryStore() if store is None else store
        self._unsaved = MemoryStore()  # What happened while the store could not be reached.

    def check(
        self, tool: str, *, conversation: str = "", arguments: object = None
    ) -> Envelope | None:
        """The failure to answer a call with, or None if it may run."""
        refused = refusal(self._unsaved.load(conversation), tool, arguments)
        try:
            refused = refused or refusal(self._store.load(conversation), tool, arguments)
        except Exception as error:
            log.error("The guards of %s could not be checked: %s", tool, redact_text(str(error)))
            refused = unchecked(tool, error) if is_guarded(tool) else None
        if refused:
            report_outcome(tool, refused, arguments)
        return refused

    def record(
        self,
        tool: str,
        result: object,
        *,
        conversation: str = "",
        arguments: object = None,
        idempotent: bool | None = None,
    ) -> Envelope | None:
        """Notes a call's result. Gives the failure to pass on, or None if there was none.

        `idempotent` overrules what the spec says of the tool.
        """
        result, began = (None, result.began) if isinstance(result, Success) else (result, math.inf)
        reading = read(result, tool=tool)

        def note(state: State) -> Envelope | None:
            return remember(state, tool, reading, arguments, idempotent, causes_of(result), began)

        if reading.error is None and self._unsaved.load(conversation):
            self._unsaved.change(conversation, note)
        try:
            if reading.error is None and not self._store.load(conversation):
                return None  # A success with nothing to lift costs no write.
            return self._store.change(conversation, note)
        except Exception as error:
            reason = redact_text(str(error))
            log.error("The result of %s could not be saved for the guards: %s", tool, reason)
            return self._unsaved.change(conversation, note)

    def reset(self, tool: str | None = None, *, conversation: str = "") -> None:
        """Lifts every refusal of a tool in a conversation, or of every tool if none is named."""
        for store in (self._unsaved, self._store):
            if tool is None:
                store.forget(conversation)
            else:
                store.change(conversation, lambda state: _forget_tool(state, tool))


def _forget_tool(state: State, tool: str) -> None:
    """Forgets a tool under its own name, and under any prefix."""
    name = canonical_name(tool)
    for each in [each for each in state if each == name or name in possible_names(each)]:
        del state[each]
