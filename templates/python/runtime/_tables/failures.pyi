"""What is known about other people's failures."""

from .._base.rows import FailureKind

HTTP_STATUSES: dict[str, FailureKind]

# Statuses below 500 after which the request may have been carried out.
UNSURE_STATUSES: list[int]

# Headlines that overrule a status, which is their first word.
STATUS_PHRASES: dict[str, FailureKind]

# Codes in vendors' bodies, in lower case and without separators.
VENDOR_CODES: dict[str, FailureKind]

# Those after which the request may have been carried out.
UNSURE_CODES: list[str]

# Places in a body, as JSON pointers whose names have no case or separators.
CODE_PLACES: list[str]

HEADLINE_PLACES: list[str]

ERROR_PLACES: list[str]

# Names, or the ends of names, of the members of an object in one of those places.
NOTE_KEYS: list[str]

SUBJECT_KEYS: list[str]

WAIT_KEYS: dict[str, int]

PROBLEM_LISTS: list[str]

PROBLEM_MAPS: list[str]

# Places within one problem.
FIELD_PLACES: list[str]

REASON_PLACES: list[str]

# Names under which a problem repeats the caller's input.
ECHO_KEYS: list[str]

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

# The ends of other classes' names, in lower case.
CLASS_ENDINGS: dict[str, FailureKind]

PACKAGE_ALIASES: dict[str, str]

# MySQL's own numbers, where its SQLSTATE says too little.
MYSQL_CODES: dict[str, FailureKind]

# Patterns for the parts of a text, by name.
PROSE_SYNTAX: dict[str, str]

# The units of a wait in prose, other than seconds.
UNITS_MS: dict[str, int]

# Patterns that show that a tool itself is broken.
PROSE_FAULTS: list[str]

# Patterns for what SDKs and validators say when they refuse a call.
PROSE_REPORTS: list[str]

# Patterns whose group 1 is an HTTP status.
PROSE_STATUSES: list[str]

# Statuses that are used for several things, with the kinds that a phrase may turn them into.
VAGUE_STATUSES: dict[str, list[FailureKind]]

# Patterns for stock phrases. The one that comes first in a text decides.
PROSE_PHRASES: dict[str, FailureKind]

# Vaguer words, which count only where there is no phrase.
PROSE_HINTS: dict[str, FailureKind]
