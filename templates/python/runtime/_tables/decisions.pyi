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

# A tool is paused after this many failures in a row, of any kind.
MAX_IN_A_ROW: int

# MCP's behaviour hints, without case, separators or "hint": whether each makes a repeat safe.
HINTS: dict[str, bool]

# SDKs' exceptions that pause a run until someone has answered.
PAUSE_SIGNALS: list[str]

# SDKs' other exceptions that steer a run, and are no failures of a tool.
STOP_SIGNALS: list[str]
