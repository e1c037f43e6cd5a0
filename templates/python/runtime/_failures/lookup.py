"""Finds the exception for an envelope."""

from .._envelope.roles import Envelope
from .._tables.contract import ROLES
from .failure import CLASS_OF_CATEGORY, CLASS_OF_CODE, ToolFailure, new_failure


def failure_of(envelope: Envelope) -> ToolFailure:
    """A valid envelope in the most specific exception that there is for it."""
    from . import catalog as catalog  # Fills the two tables. A large one is slow to import.

    kind = CLASS_OF_CODE.get(envelope.get(ROLES.get("code", ""), ""))
    failure = new_failure(kind or CLASS_OF_CATEGORY[envelope[ROLES["category"]]])
    failure.envelope = envelope
    return failure
