"""Counts the result of a call into a conversation's state: what it blocks, and what it lifts."""

import math
import time
from collections.abc import Sequence

from .._envelope.effects import may_have_taken_effect, with_effect_of_code
from .._envelope.rewording import as_reworded
from .._envelope.roles import Envelope, by_role
from .._envelope.tools import canonical_name, idempotence
from .._results.decide import decide, guard_tripped
from .._results.read import Reading
from .._tables.contract import CATEGORIES, POLICY
from .._tables.decisions import MAX_IN_A_ROW
from .holds import digest_of, lifts_holds
from .refusals import block, routing_of, without_revision
from .state import ANY_ARGUMENTS, Pause, State, ToolState

_LOOP = max(POLICY["attempts"], 2)  # One failure is no loop, even where nothing is retried.
_MAX_HOLDS = 1_000
_MAX_TOOLS = 1_000


def remember(
    state: State,
    tool: str,
    reading: Reading,
    arguments: object,
    idempotent: bool | None = None,
    causes: Sequence[BaseException] = (),
    began: float = math.inf,
) -> Envelope | None:
    """Notes a call, and gives the failure to pass on. None for `arguments` means not known."""
    name, error = canonical_name(tool), reading.error
    if error is None:
        _note_success(state, name, began)
        return None
    if guard := guard_tripped(reading, tool):
        memory = _memory_of(state, name)
        _count_category(memory, error)
        memory.setdefault("refusal", block(name, error, guard["reason"]))
        return error
    if arguments is None:
        return _count_toward_block(state, name, reading, error)
    memory, digest = _memory_of(state, name), digest_of(arguments)
    idempotent = idempotence(tool, arguments, stated=idempotent)
    judged = as_reworded(with_effect_of_code(error, idempotent), causes, idempotent)
    if may_have_taken_effect(by_role(judged), idempotent):
        holds = memory.setdefault("holds", {})
        holds[digest] = {"category": by_role(error)["category"], "since": time.time()}
        if len(holds) > _MAX_HOLDS:
            del holds[next(iter(holds))]
    repeats = _count_repeat(memory, digest, error)
    _count_in_a_row(memory, error)
    return without_revision(error) if repeats > POLICY["revisions"] else error


def _note_success(state: State, tool: str, began: float) -> None:
    for name, memory in list(state.items()):
        memory.pop("repeats", None)
        pause = memory.pop("pauses", {}).get(ANY_ARGUMENTS)
        if pause and pause["until"] > time.time():
            memory["pauses"] = {ANY_ARGUMENTS: pause}
        if "holds" in memory and lifts_holds(tool, name):
            holds = memory.pop("holds").items()
            if later := {key: hold for key, hold in holds if hold.get("since", 0) > began}:
                memory["holds"] = later
        if name == tool and "refusal" not in memory:
            memory["failures"] = {}
            _end_row(memory)
        if not any(memory.values()):
            del state[name]


def _memory_of(state: State, tool: str) -> ToolState:
    if tool not in state and len(state) >= _MAX_TOOLS:  # A model can invent names without end.
        del state[min(state, key=lambda name: ("refusal" in state[name], "holds" in state[name]))]
    return state.setdefault(tool, {"failures": {}})


def _count_repeat(memory: ToolState, digest: str, error: Envelope) -> int:
    """Pauses arguments that keep failing. Gives the number of their failures."""
    repeats = memory.setdefault("repeats", {})
    count = repeats[digest] = repeats.get(digest, 0) + 1
    if count >= _LOOP:
        del repeats[digest]
        memory.setdefault("pauses", {})[digest] = _pause(count, error)
    return count


def _count_in_a_row(memory: ToolState, error: Envelope) -> None:
    """Pauses a tool that keeps failing."""
    escalates = CATEGORIES[by_role(error)["category"]]["recovery"] == "escalate"
    count = memory["in_a_row"] = memory.get("in_a_row", 0) + 1
    escalating = memory.get("escalating_in_a_row", 0) + 1 if escalates else 0
    memory["escalating_in_a_row"] = escalating
    if count >= MAX_IN_A_ROW or escalating >= _LOOP:
        memory["pauses"] = {ANY_ARGUMENTS: _pause(count, error)}  # It outlasts the others.
        memory.pop("repeats", None)
        _end_row(memory)


def _end_row(memory: ToolState) -> None:
    memory.pop("in_a_row", None)
    memory.pop("escalating_in_a_row", None)


def _pause(failures: int, error: Envelope) -> Pause:
    until = time.time() + POLICY["pause_ms"] / 1000
    return {"until": until, "failures": failures, "routing": routing_of(error)}


def _count_toward_block(state: State, tool: str, reading: Reading, error: Envelope) -> Envelope:
    """Without arguments one call cannot be told from another, so failures count by category."""
    revising = CATEGORIES[by_role(error)["category"]]["recovery"] == "revise"
    if not revising and decide(reading, tool=tool).action != "escalate":
        return error
    memory = _memory_of(state, tool)
    count = _count_category(memory, error)
    if revising and count > POLICY["revisions"]:
        memory.setdefault("refusal", block(tool, error, f"Its input was refused {count} times."))
        return without_revision(error)
    if not revising and count >= _LOOP:
        reason = f"It has failed {count} times in a way that needs escalating."
        memory.setdefault("refusal", block(tool, error, reason))
    return error


def _count_category(memory: ToolState, error: Envelope) -> int:
    failures, category = memory["failures"], by_role(error)["category"]
    failures[category] = failures.get(category, 0) + 1
    return failures[category]
