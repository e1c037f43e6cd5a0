"""What the runtimes know about other people's failures. Every language renders these.

Each table gives one of the classifier's five kinds of failure. Only `transient` is retryable.
"""

from errcontract.contract import FailureKind, Json
from errcontract.knowledge import wording


def _table(**names: str) -> dict[str, str]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


# A status, or else its first digit. Anything else is `other`.
_HTTP_STATUSES = _table(
    transient="408 421 423 425 429 449 5",
    validation="4",
    business="402 409 410 412 424 451 507",
    permission="401 403 407 511",
    other="499 501 505 506 508 510 525 526",
)

# Vendors' codes for a passing fault after which the request may have been carried out.
_UNSURE_CODES = """
    aborted idempotencykeyinuse priorrequestnotcomplete transactioninprogressexception
    requesttimeout requesttimeoutexception internalserverexception modelstreamerrorexception
"""

# Codes in vendors' bodies, in lower case and without separators. They overrule the status, and
# a lasting fault overrules a passing one: a spent quota often arrives dressed as a rate limit.
_VENDOR_CODES = _table(
    transient=f"""
        ratelimitexceeded userratelimitexceeded ratelimiterror ratelimited ratelimit
        overloadederror locktimeout mlimitexceeded
        throttling throttlingexception throttledexception requestthrottled
        requestthrottledexception toomanyrequestsexception ec2throttledexception slowdown
        provisionedthroughputexceededexception
        requestlimitexceeded bandwidthlimitexceeded limitexceededexception
        transactionconflictexception replicatedwriteconflictexception
        {_UNSURE_CODES}
    """,
    business="""
        insufficientquota creditbalanceexhausted billinghardlimitreached billingnotactive
        organizationspendlimitexceeded projectspendlimitexceeded organizationusagelimitexceeded
        billingerror enforcedspendlimitreached servicequotaexceededexception
        dailylimitexceeded quotaexceeded storagequotaexceeded carderror carddeclined
        conditionalcheckfailedexception failedprecondition
    """,
    permission="""
        accessdenied accessdeniedexception unauthorizedoperation unrecognizedclientexception
        expiredtoken expiredtokenexception invalidclienttokenid invalidsignatureexception
        invalidapikey apikeyinvalid authenticationerror permissionerror
        invalidclient invalidgrant unauthorizedclient
    """,
)

# Places in a response's body, as JSON pointers in which `*` is any item. Names are written without
# case and separators. Vendors' codes are read only here, as other places may echo the request.
_CODE_PLACES = """
    /code /type /status /error /errorcode /errcode /detail/code /detail/error
    /error/code /error/type /error/status /error/errorcode /error/innererror/code
    /error/errors/*/reason /error/details/*/reason /error/details/errorcode
    /errors/*/code /errors/*/type /errors/*/reason /errors/*/extensions/code
"""
_HEADLINE_PLACES = """
    /message /error/message /errormessage /errordescription /detail /detail/message /error /title
"""
# The objects, or lists of them, that may tell of the failure. The next tables name their members.
_ERROR_PLACES = """
    /error /detail /details /parameters /error/details /error/data /errors/*/extensions
"""
# Names that end in one of these hold a list of what was wrong with a request, or a map by field.
_PROBLEM_LISTS = """
    error errors detail details message errormessages issues violations problems causes rootcause
    invalidparams invalidparameters fieldlist
"""
_PROBLEM_MAPS = "errors message modelstate fields violations details"
# Sentences that add to the headline, and the field that the headline is about.
_NOTE_KEYS = "detail details description errordescription reason hint"
_SUBJECT_KEYS = "param parameter field target"
# The milliseconds in one unit of a wait.
_WAIT_KEYS = {"retryafterms": 1, "retryafter": 1000, "retryafterseconds": 1000, "retrydelay": 1000}
# Names under which a body repeats the caller's input.
_ECHO_KEYS = """
    input value received rejectedvalue attemptedvalue provided given actual request payload
"""
# Within one problem.
_FIELD_PLACES = """
    /field /loc /path /pointer /source/pointer /source/parameter /instancepath /propertypath
    /param /parameter /property /attribute /name /key /target /location
"""
_REASON_PLACES = """
    /message /msg /defaultmessage /errormessage /detail /description /reason /issue /constraints/*
    /error /title /code
"""

# Headlines that overrule a status, which is their first word.
_STATUS_PHRASES: dict[str, FailureKind] = {
    "400 credit balance is too low": "business",
    "403 rate limit exceeded": "transient",
    "429 request too large": "validation",
}

_GRPC_CODES = _table(
    transient="UNAVAILABLE DEADLINE_EXCEEDED ABORTED",
    validation="INVALID_ARGUMENT NOT_FOUND OUT_OF_RANGE",
    business="ALREADY_EXISTS FAILED_PRECONDITION RESOURCE_EXHAUSTED",
    permission="PERMISSION_DENIED UNAUTHENTICATED",
)

# A SQLSTATE, or else its class.
_SQLSTATES = _table(
    transient="08 40 53000 53200 53300 55006 55P03 57P01 57P02 57P03 57P05 25P03",
    validation="21 22 3D 3F 42 54",
    business="23 40002 44 P0001",
    permission="28 25006 42501",
    other="08007 08P01 40003",
)

# MySQL's own numbers, where its SQLSTATE says too little.
_MYSQL_CODES = _table(
    transient="1040 1053 1203 1205 1213 2002 2003 2006 2013",
    permission="1044 1045 1142 1143 1227 1290 1370",
)

# PostgreSQL's drivers have no SQLSTATE before they are connected. The first phrase found decides.
_CONNECT_PHRASES: dict[str, FailureKind] = {
    "authentication failed": "permission",
    "no password supplied": "permission",
    "pg_hba.conf": "permission",
    "permission denied": "permission",
    "not permitted to log in": "permission",
    "certificate": "other",
    "does not exist": "validation",
    "too many": "transient",
    "connection slots": "transient",
    "the database system is": "transient",
    "connection refused": "transient",
    "closed the connection": "transient",
    "connection is lost": "transient",
    "temporary failure": "transient",
    "timeout": "transient",
    "timed out": "transient",
}

# SQLite's primary result codes: the low byte of an extended one.
_SQLITE_CODES = _table(
    transient="5 6 15 17",  # BUSY, LOCKED, PROTOCOL, SCHEMA
    validation="1 18 20 25",  # ERROR, TOOBIG, MISMATCH, RANGE
    business="19",  # CONSTRAINT
    permission="3 8 23",  # PERM, READONLY, AUTH
)

# The error codes of JSON-RPC and MCP.
_RPC = {
    "parse_error": -32700,
    "invalid_request": -32600,
    "method_not_found": -32601,
    "invalid_params": -32602,
    "internal_error": -32603,
    "connection_closed": -32000,
    "request_timeout": -32001,
    "resource_not_found": -32002,
    "missing_capability": -32021,
    "url_elicitation_required": -32042,
    "request_timeout_in_mcp_1": 408,
}
_RPC_KINDS = _table(
    validation="parse_error invalid_request method_not_found invalid_params resource_not_found"
)
_RPC_LOST = ("connection_closed", "request_timeout", "request_timeout_in_mcp_1")

_ERRNOS = _table(
    transient="""
        ECONNREFUSED ECONNRESET ECONNABORTED EPIPE ETIMEDOUT ENETDOWN ENETRESET ENETUNREACH
        EHOSTDOWN EHOSTUNREACH EAGAIN EBUSY EMFILE ENFILE EAI_AGAIN
    """,
    validation="ENOENT EISDIR ENOTDIR ENAMETOOLONG",
    business="EEXIST ENOTEMPTY EDQUOT",
    permission="EACCES EPERM EROFS",
    other="EAI_FAIL EAI_NONAME EAI_NODATA ENOTFOUND",
)

# Python classes as `package.Class`. The nearest base class that is listed decides.
_PYTHON_EXCEPTIONS = _table(
    transient="""
        builtins.TimeoutError builtins.ConnectionError
        ssl.SSLEOFError ssl.SSLZeroReturnError http.IncompleteRead asyncio.IncompleteReadError
        httpx.TimeoutException httpx.NetworkError httpx.RemoteProtocolError
        httpcore.TimeoutException httpcore.NetworkError httpcore.RemoteProtocolError
        requests.Timeout requests.ConnectionError requests.ChunkedEncodingError requests.RetryError
        urllib3.TimeoutError urllib3.ProtocolError
        aiohttp.ClientConnectionError aiohttp.ClientPayloadError
        botocore.ConnectionError botocore.HTTPClientError botocore.IncompleteReadError
        openai.APIConnectionError anthropic.APIConnectionError stripe.APIConnectionError
    """,
    validation="""
        builtins.FileNotFoundError builtins.IsADirectoryError builtins.NotADirectoryError
        httpx.InvalidURL httpx.UnsupportedProtocol aiohttp.InvalidURL
        requests.InvalidURL requests.InvalidSchema requests.MissingSchema
        botocore.ParamValidationError
    """,
    business="builtins.FileExistsError",
    permission="builtins.PermissionError botocore.NoCredentialsError",
    other="""
        ssl.SSLError socket.gaierror requests.SSLError aiohttp.ClientSSLError botocore.SSLError
        aiohttp.ClientResponseError
    """,
)

# JavaScript's errors, by their `code`, their `name` or the name of one of their classes.
_JAVASCRIPT_ERRORS = _table(
    transient="""
        TimeoutError APIConnectionError ERR_NETWORK ESOCKETTIMEDOUT ERR_SOCKET_CONNECTION_TIMEOUT
        ERR_TLS_HANDSHAKE_TIMEOUT ERR_STREAM_PREMATURE_CLOSE ERR_HTTP2_GOAWAY_SESSION
        UND_ERR_CONNECT_TIMEOUT UND_ERR_HEADERS_TIMEOUT UND_ERR_BODY_TIMEOUT UND_ERR_SOCKET
        UND_ERR_RES_CONTENT_LENGTH_MISMATCH REQUEST_TIMEOUT CONNECTION_CLOSED
        StripeConnectionError slack_webapi_rate_limited_error
    """,
    validation="ERR_INVALID_URL ERR_INVALID_PROTOCOL",
    permission="ERR_ACCESS_DENIED CredentialsProviderError",
)

# How libraries of any language end a class's name, in lower case. This is the last resort.
_CLASS_ENDINGS = _table(
    transient="""
        timeout timeouterror timeoutexception timeoutexpired timedout connectionerror
        connectionfailure connectionclosed connectionclosederror ratelimiterror ratelimited
        ratelimitexceeded toomanyrequests serviceunavailable
    """,
    permission="""
        authenticationerror authenticationexception authenticationfailed authorizationerror
        permissionerror permissiondenied permissiondeniederror accessdenied accessdeniederror
        unauthorized unauthorizederror forbidden forbiddenerror
    """,
    business="duplicatekeyerror",
)

# Node's drivers give gRPC's codes as numbers and SQLite's as names. Both are in numeric order.
_GRPC_NAMES = """
    OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS
    PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED
    INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED
"""
_SQLITE_NAMES = """
    OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL
    CANTOPEN PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB
"""

COMMON: dict[str, Json] = {
    "HTTP_STATUSES": _HTTP_STATUSES,
    "UNSURE_STATUSES": [408, 499],
    "STATUS_PHRASES": _STATUS_PHRASES,
    "VENDOR_CODES": _VENDOR_CODES,
    "UNSURE_CODES": _UNSURE_CODES.split(),
    "CODE_PLACES": _CODE_PLACES.split(),
    "HEADLINE_PLACES": _HEADLINE_PLACES.split(),
    "ERROR_PLACES": ["", *_ERROR_PLACES.split()],
    "NOTE_KEYS": _NOTE_KEYS.split(),
    "SUBJECT_KEYS": _SUBJECT_KEYS.split(),
    "WAIT_KEYS": _WAIT_KEYS,
    "PROBLEM_LISTS": _PROBLEM_LISTS.split(),
    "PROBLEM_MAPS": _PROBLEM_MAPS.split(),
    "FIELD_PLACES": _FIELD_PLACES.split(),
    "REASON_PLACES": _REASON_PLACES.split(),
    "ECHO_KEYS": _ECHO_KEYS.split(),
    # Phrases of a 403 or 429 that mean a rate limit, with the least wait where none is given.
    "RATE_LIMIT_PHRASES": {"secondary rate limit": 60000, "abuse detection": 60000},
    "SHOULD_RETRY_HEADERS": ["x-should-retry", "stripe-should-retry"],
    "MILLISECOND_HEADERS": ["retry-after-ms", "x-ms-retry-after-ms"],
    # A header that counts what is left, and the one that says when there will be more.
    "QUOTA_HEADERS": {
        "x-ratelimit-remaining": "x-ratelimit-reset",
        "x-rate-limit-remaining": "x-rate-limit-reset",
        "ratelimit-remaining": "ratelimit-reset",
    },
    "GRPC_CODES": _GRPC_CODES,
    "SQLSTATES": _SQLSTATES,
    "CONNECT_PHRASES": _CONNECT_PHRASES,
    "SQLITE_CODES": _SQLITE_CODES,
    "RPC_CODES": _RPC,
    "RPC_KINDS": {str(_RPC[name]): kind for name, kind in _RPC_KINDS.items()},
    "ERRNOS": _ERRNOS,
    "CLASS_ENDINGS": _CLASS_ENDINGS,
    "MYSQL_CODES": _MYSQL_CODES,
    "PROSE_SYNTAX": wording.SYNTAX,
    "UNITS_MS": wording.UNITS_MS,
    "PROSE_FAULTS": wording.FAULTS,
    "PROSE_REPORTS": wording.REPORTS,
    "PROSE_STATUSES": wording.STATUSES,
    "VAGUE_STATUSES": wording.VAGUE_STATUSES,
    "PROSE_PHRASES": wording.PHRASES,
    "PROSE_HINTS": wording.HINTS,
}

PYTHON: dict[str, Json] = {
    "RPC_LOST": [_RPC[name] for name in _RPC_LOST],
    "LOST_EXCEPTIONS": [
        "mcp.ConnectionClosedError",
        "mcp.RequestTimeoutError",
        "anyio.BrokenResourceError",
        "anyio.ClosedResourceError",
    ],
    "EXCEPTIONS": _PYTHON_EXCEPTIONS,
    "PACKAGE_ALIASES": {"httpx2": "httpx", "httpcore2": "httpcore", "psycopg2": "psycopg"},
}

TYPESCRIPT: dict[str, Json] = {
    "ERROR_NAMES": _JAVASCRIPT_ERRORS,
    "CANCELLATIONS": ["AbortError", "CanceledError", "APIUserAbortError"],
    "GRPC_NAMES": _GRPC_NAMES.split(),
    "SQLITE_NAMES": _SQLITE_NAMES.split(),
}
