"""Says in an envelope that a call may have taken effect, with whatever fields the contract has."""

from contextvars import ContextVar

from .._base.policy import repeat_is_safe
from .._base.rows import RoleValues
from .._tables.contract import CATEGORIES, ERRORS, ROLES
from .._tables.decisions import CHECK_FIRST
from .policy import policy
from .repair import amended, as_fallback, without_retry
from .roles import Envelope, by_role

running_idempotence: ContextVar[bool | None] = ContextVar("running_idempotence", default=None)
"""Whether the innermost running call is idempotent, for a classifier that is told of no tool."""

_STOPS = (".", "!", "?", "…", "。")


def with_unknown_effect(envelope: Envelope, idempotent: bool | None = None) -> Envelope:
    """A failure of unknown effect. Where no field can say so, it says what follows from that."""
    if "effect" in ROLES:
        return amended(envelope, effect="unknown")
    if idempotent is None:
        idempotent = running_idempotence.get()
    values = by_role(envelope)
    values["effect"] = "unknown"
    warns = idempotent is False or policy.must_check_first(values, idempotent)
    return with_warning(envelope) if warns else envelope


def with_effect_of_code(envelope: Envelope, idempotent: bool | None) -> Envelope:
    """A failure with the unknown effect that its code has, where no field could carry that."""
    code = by_role(envelope).get("code", "")
    if "effect" not in ROLES and code in ERRORS and ERRORS[code].get("effect") == "unknown":
        return with_unknown_effect(envelope, idempotent)
    return envelope


def with_warning(envelope: Envelope) -> Envelope:
    """A failure that says to check the outcome first, and that nobody will retry or revise."""
    message = by_role(envelope).get("message", "").rstrip()
    if CHECK_FIRST not in message:
        stop = "." if message and not message.endswith(_STOPS) else ""
        envelope = amended(envelope, message=f"{message}{stop} {CHECK_FIRST}".lstrip())
    envelope = without_retry(envelope)
    # A message that is too short for the warning leaves only the category to say it.
    still_revised = policy.decide(by_role(envelope), None, None).action == "revise"
    return as_fallback(envelope) if still_revised else envelope


def may_have_taken_effect(failure: RoleValues, idempotent: bool | None) -> bool:
    """Whether a failure is one that the caller must look into before it makes the call again."""
    if idempotent:
        return False
    if policy.must_check_first(failure, idempotent):
        return True
    # The rest are not repeated for reasons of their own, but a model may still try.
    effect = failure.get("effect")
    if CATEGORIES[failure["category"]]["recovery"] != "retry":
        return effect == "unknown" and idempotent is False
    if "effect" not in ROLES and not policy.invites_retry(failure):
        effect = "unknown"  # That is how a contract without the role says so.
    return not repeat_is_safe(effect, idempotent)


def states_its_effect(failure: RoleValues) -> bool:
    """Whether a failure has an effect other than the `none` that its code has by default."""
    if failure.get("effect") != "none":
        return "effect" in failure
    code = failure.get("code", "")
    return code not in ERRORS or ERRORS[code].get("effect") != "none"
