"""The exception that carries an envelope."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypedDict

from .._base.json_values import to_json
from .._envelope.defaults import defaults
from .._envelope.outgoing import redact_envelope
from .._envelope.raised import as_args, envelope_in_args
from .._envelope.repair import repair
from .._envelope.roles import ROLE_OF, Envelope, by_role, wire
from .._envelope.unwrap import is_empty
from .._envelope.validate import validate
from .._results.dumps import as_envelope, dumps
from .._tables.contract import ENVELOPE, KEYWORDS

# What goes in these comes from the failed work, so a misfit must not replace the failure.
_FORGIVEN = (
    "message",
    "category_detail",
    "attempted_query",
    "partial_results",
    "retry_after_ms",
    "retry_after_s",
)
CLASS_OF_CATEGORY: dict[str, type["ToolFailure"]] = {}
CLASS_OF_CODE: dict[str, type["ToolFailure"]] = {}


class Origin(TypedDict):
    """The call that `recover` raised a failure for, as the calls around it need to know it."""

    tool: str | None
    attempts: int
    one_step: bool
    """Whether its effect says nothing about what an enclosing call did before it."""


class ToolFailure(Exception):
    """A failure. `envelope` is valid, and `str()` gives it as `dumps` does.

    Raise a subclass for a category or a code, or this class with an envelope that you hold:

        raise ToolFailure(classify_http(response.status_code, response.headers, response.text))
    """

    envelope: Envelope
    _origin: Origin | None = None
    _category: ClassVar[str]
    _code: ClassVar[str | None] = None
    _redact = staticmethod(redact_envelope)
    """For other contracts' packages, which cannot know what this one calls sensitive."""

    def __init_subclass__(cls, category: str | None = None, code: str | None = None) -> None:
        if category is not None:
            cls._category, CLASS_OF_CATEGORY[category] = category, cls
        if code is not None:
            cls._code, CLASS_OF_CODE[code] = code, cls
        if "__init__" in vars(cls):
            cls.__init__ = _rebuilding(cls.__init__)  # type: ignore[method-assign]

    def __init__(self, envelope: object) -> None:
        self.envelope = as_envelope(envelope_in_args((envelope,)) or envelope)

    if TYPE_CHECKING:  # As an attribute, a code's class can give it a type of its own.
        details: Any
    else:

        @property
        def details(self) -> Any:
            """The facts that belong to the failure's code. Empty if it has none."""
            return vars(self).get("details", by_role(self.envelope).get("details", {}))

        @details.setter
        def details(self, value: Any) -> None:  # A subclass may use the name for something else.
            vars(self)["details"] = value

    @property
    def args(self) -> tuple[Any, ...]:
        """What `type(failure)(*failure.args)` makes the failure from again, as Celery does."""
        return vars(self).get("args") or as_args(self.envelope)

    @args.setter
    def args(self, value: tuple[Any, ...]) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        vars(self)["args"] = value

    def __str__(self) -> str:
        return dumps(self.envelope)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"

    def __reduce__(self) -> tuple[Any, ...]:
        return new_failure, (type(self),), self.__dict__

    def _build(
        self, message: str | None, details: Mapping[str, Any], fields: Mapping[str, Any]
    ) -> None:
        has_partial_results = any(
            ROLE_OF.get(KEYWORDS.get(keyword, "")) == "partial_results" and not is_empty(value)
            for keyword, value in fields.items()
        )
        payload = defaults(
            self._category, self._code, details, has_partial_results=has_partial_results
        )
        payload |= wire(message=message)
        for keyword, value in fields.items():
            name = KEYWORDS.get(keyword)
            if name is None or ROLE_OF.get(name) in ("flag", "category"):
                raise TypeError(f"{type(self).__name__}() takes no argument {keyword!r}")
            if value is not None:
                payload[name] = value
        required = ENVELOPE.get("required", ())
        payload = {name: None for name in required if name not in ROLE_OF} | to_json(payload)
        self.envelope, set_aside = repair(payload)
        for problem in validate(payload):
            name = str(problem.path[0])
            mended = name in ROLE_OF and name not in set_aside and ROLE_OF[name] != "details"
            if ROLE_OF.get(name) not in _FORGIVEN and not (mended and not validate(self.envelope)):
                raise ValueError(f"{type(self).__name__}() would break the contract: {problem}")


def _rebuilding(init: Callable[..., None]) -> Callable[..., None]:
    """A subclass's constructor that also takes a failure's `args`, whatever its own parameters."""

    @functools.wraps(init)
    def __init__(self: ToolFailure, /, *args: Any, **keywords: Any) -> None:
        if (envelope := envelope_in_args(args)) is None:
            init(self, *args, **keywords)
        else:
            self.envelope = as_envelope(envelope)

    return __init__


def new_failure(kind: type[ToolFailure]) -> ToolFailure:
    """An exception that has no envelope yet. Stored pickles name this function."""
    return kind.__new__(kind)
