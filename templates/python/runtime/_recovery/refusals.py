"""The failures that answer a call which is not run. Each says what would let it run."""

import math
import time

from .._envelope.repair import amended, as_fallback, repair, without_retry
from .._envelope.roles import Envelope, by_role, wire
from .._envelope.tools import canonical_name
from .._tables.contract import CATEGORIES, FALLBACK, POLICY, ROLES
from .holds import checkers, digest_of
from .state import ANY_ARGUMENTS, Routing, State


def refusal(state: State, tool: str, arguments: object) -> Envelope | None:
    """The failure to answer a call with, or None if it may run."""
    name = canonical_name(tool)
    if (memory := state.get(name)) is None:
        return None
    if blocked := memory.get("refusal"):
        return repair(blocked).envelope
    digest = ANY_ARGUMENTS if arguments is None else digest_of(arguments)
    if held := memory.get("holds", {}).get(digest):
        lifters = " or ".join(checkers(name)) or "another tool"
        return _refusal(
            held,
            f"{name} was not run: the same call failed earlier, and may have taken effect. "
            f"Check the outcome with {lifters}. The call is refused until that succeeds.",
        )
    for key in (ANY_ARGUMENTS, digest):
        pause = memory.get("pauses", {}).get(key)
        if pause and (seconds := math.ceil(pause["until"] - time.time())) > 0:
            failed = f"failed {pause['failures']} times in a row"
            reason = (
                f"it has {failed}, and is paused for {seconds} s. Take another route, or escalate."
                if key == ANY_ARGUMENTS
                else f"these arguments have {failed}. They are refused for {seconds} s, "
                "or until another call succeeds."
            )
            return _refusal(pause["routing"], f"{name} was not run: {reason}")
    return None


def block(tool: str, error: Envelope, reason: str) -> Envelope:
    """The answer to every call of a blocked tool."""
    return _refusal(
        routing_of(error),
        f"{tool} is blocked, and was not run. {reason} "
        "Do not call it again: escalate to a person, who can reset the block.",
    )


def unchecked(tool: str, error: Exception) -> Envelope:
    """The answer to a guarded tool while its store cannot be reached."""
    return _refusal(
        {"category": FALLBACK},
        f"{canonical_name(tool)} was not run, because its guard could not be checked "
        f"({type(error).__name__}). It is refused until the guards' store works: escalate.",
    )


def routing_of(error: Envelope) -> Routing:
    """What a refusal keeps of a failure. None of the call's data is among it."""
    known = by_role(error)
    routing: Routing = {"category": known["category"]}
    if "code" in known:
        routing["code"] = known["code"]
    if "alternatives" in known:
        routing["alternatives"] = list(known["alternatives"])
    return routing


def without_revision(error: Envelope) -> Envelope:
    """The same failure, which no longer asks for a revision if it did."""
    known = by_role(error)
    if CATEGORIES[known["category"]]["recovery"] != "revise":
        return error
    if "attempts" not in ROLES:
        return as_fallback(error)
    return amended(error, attempts=max(known.get("attempts", 1), POLICY["revisions"] + 1))


def _refusal(routing: Routing, message: str) -> Envelope:
    fields = wire(
        flag=True,
        category=routing["category"],
        retryable=False,
        message=message,
        category_detail=routing.get("code"),
        effect="none",
        alternatives=routing.get("alternatives"),
    )
    return without_retry(without_revision(repair(fields).envelope))
