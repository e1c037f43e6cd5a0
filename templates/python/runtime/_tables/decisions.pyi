"""What every contract's decisions have in common."""

from .._base.rows import RecoveryAction

# The roles that a decision depends on.
ROUTING_ROLES: list[str]

# From the action that lets a caller do most on its own to the one that lets it do least.
CAUTION: list[RecoveryAction]

# Why each decision is made. `{category}` stands for the failure's.
REASONS: dict[str, str]

# Ends the message of a failure that is not safe to repeat.
CHECK_FIRST: str
