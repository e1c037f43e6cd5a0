"""Remembers which tools are blocked in which conversation, and why."""

import threading
from typing import Any

from .._envelope.policy import policy
from .._envelope.repair import amended, as_fallback, repair, without_retry
from .._envelope.roles import Envelope, by_role, wire
from .._results.decide import decide, guard_tripped
from .._results.read import read
from .._tables.contract import POLICY, ROLES

State = dict[str, dict[str, Any]]
"""One conversation's memory, as JSON: by tool, its `failures` by category and any `refusal`."""


class GuardMemory:
    """Blocks a tool once it trips a guard, or keeps failing in a way that was escalated.

    Ask `check` before each call and tell `record` after it. It may be shared between threads.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._conversations: dict[str, State] = {}

    def check(
        self, tool: str, *, conversation: str = "", arguments: object = None
    ) -> Envelope | None:
        """The failure to answer with if the tool is blocked, or None if it may run."""
        with self._lock:
            return refusal(self._conversations.get(conversation, {}), tool)

    def record(
        self,
        tool: str,
        result: object,
        *,
        conversation: str = "",
        arguments: object = None,
        idempotent: bool | None = None,
    ) -> Envelope | None:
        """Notes a call's result. Gives the failure to pass on, or None if there was none."""
        reading = read(result)
        with self._lock:
            state = self._conversations.pop(conversation, {})
            try:
                return remember(state, tool, reading)
            finally:
                if state:
                    self._conversations[conversation] = state

    def reset(self, tool: str | None = None, *, conversation: str = "") -> None:
        """Unblocks a tool in a conversation, or every tool if none is named."""
        with self._lock:
            if tool is None:
                self._conversations.pop(conversation, None)
            else:
                self._conversations.get(conversation, {}).pop(tool, None)


def refusal(state: State, tool: str) -> Envelope | None:
    """The failure to answer a blocked tool's calls with."""
    stored = state.get(tool, {}).get("refusal")
    return None if stored is None else repair(stored).envelope


def remember(state: State, tool: str, result: object) -> Envelope | None:
    """Counts a result into a conversation's state, and gives the failure to pass on."""
    reading = read(result)
    error = reading.error
    if error is None:
        if "refusal" not in state.get(tool, {}):
            state.pop(tool, None)
        return None
    guard, action = guard_tripped(reading, tool), decide(reading, tool=tool).action
    category = by_role(error)["category"]
    revising = policy.categories[category]["recovery"] == "revise"
    if not revising and action != "escalate":
        return error
    memory = state.setdefault(tool, {"failures": {}})
    count = memory["failures"][category] = memory["failures"].get(category, 0) + 1
    if guard:
        reason = guard["reason"]
    elif revising and count > POLICY["revisions"]:
        reason, error = f"Its input was refused {count} times.", _escalated(error)
    elif not revising and count >= max(POLICY["attempts"], 2):
        reason = f"It has failed {count} times in a way that needs escalating."
    else:
        return error
    memory.setdefault("refusal", _refusal(error, f"{tool} is blocked, and was not run. {reason}"))
    return error


def _escalated(error: Envelope) -> Envelope:
    """A failure that no longer asks for a revision."""
    if policy.categories[by_role(error)["category"]]["recovery"] != "revise":
        return error
    if "attempts" not in ROLES:
        return as_fallback(error)
    return amended(error, attempts=max(by_role(error).get("attempts", 1), POLICY["revisions"] + 1))


def _refusal(error: Envelope, message: str) -> Envelope:
    """Only the routing of the failure is kept, so that none of its data is stored."""
    known = by_role(error)
    kept = wire(
        flag=True,
        category=known["category"],
        retryable=False,
        message=f"{message} Do not call it again: escalate to a person.",
        category_detail=known.get("code"),
        effect="none",
        alternatives=known.get("alternatives"),
    )
    return without_retry(_escalated(repair(kept).envelope))
