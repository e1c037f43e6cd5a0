"""The exception that carries an envelope."""

import importlib
import re
from collections.abc import Mapping
from typing import Any, ClassVar

from ._contract import CATEGORIES, ENVELOPE, ERRORS, KEYWORDS, ROLES
from ._dumps import as_envelope, dumps
from ._envelope import ROLE_OF, Envelope, repair, wire
from ._json import as_text, to_json
from ._validate import validate

_PLACEHOLDER = r"\{\{|\}\}|\{([^{}]*)\}"
# What goes in these comes from the failed work, so a misfit must not replace the failure.
_FORGIVEN = ("message", "category_detail", "attempted_query", "partial_results", "retry_after_ms")
_by_category: dict[str, type["ToolFailure"]] = {}
_by_code: dict[str, type["ToolFailure"]] = {}


class ToolFailure(Exception):
    """A failure. `envelope` is valid, and `str()` gives it as `dumps` does.

    Raise a subclass for a category or a code, or this class with an envelope that you hold:

        raise ToolFailure(classify_http(response.status_code, response.headers, response.text))
    """

    envelope: Envelope
    _category: ClassVar[str]
    _code: ClassVar[str | None] = None

    def __init_subclass__(cls, category: str | None = None, code: str | None = None) -> None:
        if category is not None:
            cls._category, _by_category[category] = category, cls
        if code is not None:
            cls._code, _by_code[code] = code, cls

    def __init__(self, envelope: object) -> None:
        self.envelope = as_envelope(envelope)
        self.args = ()

    def __str__(self) -> str:
        return dumps(self.envelope)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self),), self.__dict__

    def _build(
        self, message: str | None, details: Mapping[str, Any], fields: Mapping[str, Any]
    ) -> None:
        payload = defaults(self._category, self._code, details) | wire(message=message)
        for keyword, value in fields.items():
            name = KEYWORDS.get(keyword)
            if name is None or ROLE_OF.get(name) in ("flag", "category"):
                raise TypeError(f"{type(self).__name__}() takes no argument {keyword!r}")
            if value is not None:
                payload[name] = value
        required = ENVELOPE.get("required", ())
        payload = {name: None for name in required if name not in ROLE_OF} | to_json(payload)
        self.envelope, set_aside = repair(payload)
        self.args = ()
        for problem in validate(payload):
            name = str(problem.path[0])
            mended = name in ROLE_OF and name not in set_aside and ROLE_OF[name] != "details"
            if ROLE_OF.get(name) not in _FORGIVEN and not (mended and not validate(self.envelope)):
                raise ValueError(f"{type(self).__name__}() would break the contract: {problem}")


def _restore(kind: type[ToolFailure]) -> ToolFailure:
    return kind.__new__(kind)


def failure_of(envelope: Envelope) -> ToolFailure:
    """A valid envelope in the most specific exception that there is for it."""
    importlib.import_module("._catalog", __package__)  # Its classes enter themselves above.
    kind = _by_code.get(envelope.get(ROLES.get("code", ""), ""))
    failure = _restore(kind or _by_category[envelope[ROLES["category"]]])
    failure.envelope = envelope
    return failure


def defaults(category: str, code: str | None, details: Mapping[str, Any]) -> Envelope:
    """The fields that the spec gives a failure of a category or a code."""
    if code is None:
        return wire(flag=True, category=category, retryable=CATEGORIES[category]["retryable"])
    error = ERRORS[code]
    required = error.get("details", {}).get("required", ())
    given = to_json(
        {k: value for k, value in details.items() if value is not None or k in required}
    )

    def fill(found: re.Match[str]) -> str:
        return found[0][0] if found[1] is None else as_text(given[found[1]])

    return wire(
        flag=True,
        category=error["category"],
        retryable=error["retryable"],
        message=re.sub(_PLACEHOLDER, fill, error["message"]),
        code=code,
        effect=error.get("effect"),
        details=given or None,
        alternatives=list(error.get("alternatives", ())) or None,
    )
