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

JSONRPC_CODES: dict[str, FailureKind]

ERRNOS: dict[str, FailureKind]

EXCEPTIONS: dict[str, FailureKind]

PACKAGE_ALIASES: dict[str, str]
