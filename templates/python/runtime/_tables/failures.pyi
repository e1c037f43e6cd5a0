"""What is known about other people's failures."""

from .._base.rows import FailureKind

HTTP_STATUSES: dict[str, FailureKind]

HTTP_REFUSALS: list[int]

VENDOR_CODES: dict[str, FailureKind]

VENDOR_CODE_KEYS: list[str]

VENDOR_MESSAGE_KEYS: list[str]

RATE_LIMIT_PHRASES: dict[str, int]

SHOULD_RETRY_HEADERS: list[str]

MILLISECOND_HEADERS: list[str]

QUOTA_HEADERS: dict[str, str]

GRPC_CODES: dict[str, FailureKind]

SQLSTATES: dict[str, FailureKind]

CONNECT_PHRASES: dict[str, FailureKind]

SQLITE_CODES: dict[str, FailureKind]

# The error codes of JSON-RPC and MCP, by name.
RPC_CODES: dict[str, int]

RPC_KINDS: dict[str, FailureKind]

# The codes and exceptions with which an MCP client says that no answer came.
RPC_LOST: list[int]

LOST_EXCEPTIONS: list[str]

ERRNOS: dict[str, FailureKind]

EXCEPTIONS: dict[str, FailureKind]

PACKAGE_ALIASES: dict[str, str]
