"""What every contract's decisions have in common."""

from errcontract.contract import Json, Recovery, Role

ROUTING_ROLES: list[Role] = [
    "flag",
    "category",
    "retryable",
    "effect",
    "attempts",
    "retry_after_ms",
    "code",
]
"""The roles that a decision depends on, in the order in which they are sent."""

CAUTION: list[Recovery] = ["retry", "revise", "reroute", "escalate"]
"""From the action that lets a caller do most on its own to the one that lets it do least."""

COMMON: dict[str, Json] = {"ROUTING_ROLES": ROUTING_ROLES, "CAUTION": CAUTION}
PYTHON: dict[str, Json] = {}
TYPESCRIPT: dict[str, Json] = {}
