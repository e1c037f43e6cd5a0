"""What the runtimes know about the names and shapes of secrets."""

from errcontract.contract import Json

_SECRET_WORDS = (
    "passw(?:or)?d|passphrase|secret|credentials?|authorization|cookie|signature"
    "|(?:api|access|secret|private|subscription)[-_]?key"
    "|(?<!page)(?<!page[-_])(?<!next)(?<!next[-_])(?<!tion)(?<!tion[-_])token"
)

# Patterns that mean the same in Python and JavaScript, ignoring case, and run in linear time.
# In each of the text patterns, group 1 stays and the rest of the match is the secret. Each
# has clues, one of which is in any match: Python looks for those first, as that is far quicker.
_SECRET_KEY = rf"(?:{_SECRET_WORDS}|^auth|^pwd)$"
_HEADER_CLUES = "authorization cookie"
_WORD_CLUES = f"{_HEADER_CLUES} pass pwd secret credential signature key token"
_SECRET_TEXTS = {
    "the user and password in a URL": (r"(://)[^\s/\"'<>]{1,512}(?=@)", "://"),
    "a key in a URL's query": (
        r"([?&](?:key|sig|auth|code|jwt|pass|pwd|appid)=)[^\s&#\"'<>]+",
        "=",
    ),
    "a header with its value in quotes": (
        r"((?:authorization|cookie)\\?[\"']?\s{0,4}[:=,]\s{0,4}b?\\?[\"'])[^\"'\\\r\n]+",
        _HEADER_CLUES,
    ),
    "a header, to the end of its line": (
        r"((?:authorization|cookie)\s{0,4}[:=])(?!\s{0,4}b?\\?[\"'])[^\r\n]+",
        _HEADER_CLUES,
    ),
    "a secret's name, then a value in double quotes": (
        rf"((?:{_SECRET_WORDS})\\?[\"']?\s{{0,4}}[:=]\s{{0,4}}b?\\?\")[^\"\r\n]+",
        _WORD_CLUES,
    ),
    "a secret's name, then a value in single quotes": (
        rf"((?:{_SECRET_WORDS})[\"']?\s{{0,4}}[:=]\s{{0,4}}b?')[^'\r\n]+",
        _WORD_CLUES,
    ),
    "a secret's name, then a bare value": (
        rf"((?:{_SECRET_WORDS}|pwd)=|(?:password|api[-_]?key|[-_]token|[-_]secret): )"
        r"[^\s&;\"'\\]+",
        _WORD_CLUES,
    ),
    "a bearer token": (r"(\bbearer )(?=[\w.~+/=-]{0,64}[\d._-])[\w.~+/=-]{6,}", "bearer"),
    "a token with a vendor's prefix": (
        r"(^|[^\w-])(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|xox[abprs]-|AIza)[\w-]{16,}",
        "sk- k_live_ k_test_ gho_ ghp_ ghs_ ghu_ ghr_ github_pat_ xox aiza",
    ),
    "an AWS key id or a JSON Web Token": (
        r"(^|[^\w-])(?:AKIA[a-z0-9]{16}\b|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        "akia eyj",
    ),
    "a private key": (r"(-----BEGIN [a-z ]{0,20}PRIVATE KEY-----)[\sa-z0-9+/=\\]+", "-----begin"),
}


def _ascii_spaces(pattern: str) -> str:
    """JavaScript's class of spaces is wider than Python's ASCII one, so it is spelled out."""
    return pattern.replace(r"\s{", r"[\s]{").replace(r"\s", r" \t-\r")


COMMON: dict[str, Json] = {
    "SECRET_KEY": _SECRET_KEY,
    "SECRET_PATTERNS": {
        finds: _ascii_spaces(pattern) for finds, (pattern, _) in _SECRET_TEXTS.items()
    },
}
PYTHON: dict[str, Json] = {"SECRET_CLUES": [clues.split() for _, clues in _SECRET_TEXTS.values()]}
TYPESCRIPT: dict[str, Json] = {"SECRET_TEXTS": []}
