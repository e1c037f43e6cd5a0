"""Classifies an exception, through its causes and groups."""

from collections.abc import Iterator
from typing import NamedTuple

from .._envelope.effects import with_unknown_effect
from .._envelope.guards import guard_for
from .._envelope.logs import log, redacted_exception
from .._envelope.policy import policy
from .._envelope.raised import attached_envelope
from .._envelope.repair import amended, caution, repair
from .._envelope.roles import Envelope, by_role
from .._envelope.tools import idempotence
from .diagnosis import Diagnosis, envelope_of
from .libraries import class_names, diagnose, diagnosed, guess_by_name, text_of
from .lost_answers import answer_was_lost
from .matches import Clue, best_fit

_MAX_CAUSES = 50
# Libraries call these a failed connection too, though the cause knows better.
_DECISIVE = frozenset({"ssl.SSLError", "socket.gaierror"})
_CAUSE_NAMES = ("reason", "cause", "inner_exception", "original_exception", "orig")
_WRAPPERS = frozenset({"urllib.URLError", "urllib3.HTTPError", "requests.RequestException"})


class _Link(NamedTuple):
    """One exception of a chain of causes, and what is known of it."""

    error: BaseException
    diagnosis: Diagnosis | None = None


def classify(exception: BaseException, *, tool: str | None = None) -> Envelope:
    """The envelope for an exception. A cancellation or an interrupt is raised again instead.

    The effect is unknown unless the `tool` is idempotent, as an earlier step may have written.
    An exception that is not recognised is logged, and its text is kept out of the envelope.
    """
    if passes_through(exception):
        raise exception
    return describe(exception, tool)


def passes_through(exception: BaseException) -> bool:
    """Whether an exception is a request to stop, not a failure."""
    if isinstance(exception, ExceptionGroup):
        return any(map(passes_through, exception.exceptions))
    if attached_envelope(exception) is not None:
        return False
    return not isinstance(exception, Exception) or type(exception).__name__ == "CancelledError"


def is_recognised(exception: BaseException, tool: str | None) -> bool:
    """Whether the classifier or the spec's matches know an exception, or one of its causes."""
    chain = list(_chain(exception, set()))
    if any(link.diagnosis or attached_envelope(link.error) is not None for link in chain):
        return True
    return best_fit(_clues(chain), tool) is not None


def describe(
    exception: BaseException,
    tool: str | None,
    idempotent: bool | None = None,
    *,
    quiet: bool = False,
) -> Envelope:
    """As `classify`, for any exception.

    `idempotent` overrules the spec. `quiet` is for a caller that logs the exception itself.
    """
    if (own := attached_envelope(exception)) is not None:
        return repair(own).envelope
    idempotent = idempotence(tool, stated=idempotent)
    withheld: list[BaseException] = []
    envelope = _through_causes(exception, tool, idempotent, set(), withheld)
    for each in () if quiet else withheld:
        name = type(each).__name__
        log.error("%s in %s", name, tool or "a tool", exc_info=redacted_exception(each))
    if not idempotent:
        return with_unknown_effect(envelope, idempotent)
    if by_role(envelope).get("effect") == "none":  # That was said of one step only.
        return amended(envelope, effect=None)
    return envelope


def _through_causes(
    exception: BaseException,
    tool: str | None,
    idempotent: bool | None,
    seen: set[int],
    withheld: list[BaseException],
) -> Envelope:
    """The envelope. Each exception whose text it leaves out is added to `withheld`."""
    chain = list(_chain(exception, seen))
    diagnosis, fit = _best_diagnosis(chain), best_fit(_clues(chain), tool)
    name = type(exception).__name__
    unknown = Diagnosis("other", f"The tool failed with an unexpected {name}. See its log.", name)
    if fit is not None:
        withheld.append(exception)
    if fit or diagnosis:
        return envelope_of(diagnosis or unknown, fit, idempotent)
    last = chain[-1].error if chain else exception
    if (own := attached_envelope(last)) is not None:
        return repair(own).envelope
    if isinstance(last, BaseExceptionGroup) and chain:
        members = [each for each in last.exceptions if id(each) not in seen]
        if members:
            found = [_through_causes(each, tool, idempotent, seen, withheld) for each in members]
            return _gravest(found, tool)
    withheld.append(exception)
    guesses = filter(None, (guess_by_name(link.error) for link in chain))
    return envelope_of(next(guesses, unknown), None, idempotent)


def _best_diagnosis(chain: list[_Link]) -> Diagnosis | None:
    """The outermost diagnosis, unless it speaks only of a connection and a cause knows why."""
    outermost = next((link.diagnosis for link in chain if link.diagnosis), None)
    if outermost and outermost.kind in ("transient", "other") and not outermost.clues:
        for error, diagnosis in chain[::-1]:
            if diagnosis and _DECISIVE.intersection(class_names(error)):
                return diagnosis
    return outermost


def _chain(error: BaseException, seen: set[int]) -> Iterator[_Link]:
    """An exception and its causes, outermost first."""
    in_library = False
    for _ in range(_MAX_CAUSES):
        if id(error) in seen:
            return
        seen.add(id(error))
        if attached_envelope(error) is not None or isinstance(error, BaseExceptionGroup):
            yield _Link(error)
            return
        diagnosis = diagnose(error)
        if answer_was_lost(error):
            diagnosis = diagnosed(error, "transient")._replace(effect="unknown")
        yield _Link(error, diagnosis)
        # What was being handled when user code broke is no cause. Libraries do wrap that way.
        in_library = in_library or diagnosis is not None or bool(_WRAPPERS & {*class_names(error)})
        held = (error.__cause__, *map(vars(error).get, _CAUSE_NAMES), *error.args)
        causes = (*held, error.__context__) if in_library else held
        cause = next((each for each in causes if isinstance(each, Exception)), None)
        if cause is None:
            return
        error = cause


def _clues(chain: list[_Link]) -> list[Clue]:
    clues: list[Clue] = []
    for error, diagnosis in chain:
        clues += diagnosis.clues if diagnosis else ()
        # A failure's text is its envelope, which no pattern is meant for.
        text = text_of(error) if attached_envelope(error) is None else ""
        for cls in type(error).__mro__:
            module, name = str(cls.__module__), cls.__qualname__
            names = (f"{module}.{name}", f"{module.partition('.')[0]}.{name}", cls.__name__)
            clues += [Clue("exception", each, text) for each in dict.fromkeys(names)]
    return clues


def _gravest(envelopes: list[Envelope], tool: str | None) -> Envelope:
    """The failure of a group that allows least, so that a group is retried only if all may be."""

    def gravity(envelope: Envelope) -> tuple[bool, bool, int, int]:
        known = by_role(envelope)
        return (
            guard_for(envelope, tool) is not None,
            not policy.invites_retry(known),
            caution(known["category"]),
            known.get("retry_after_ms", 0),
        )

    gravest = max(envelopes, key=gravity)
    others = [str(by_role(each).get("message")) for each in envelopes if each is not gravest]
    if not others:
        return gravest
    rest = "; ".join(dict.fromkeys(others))
    return amended(
        gravest, message=f"{by_role(gravest).get('message')} ({len(others)} more: {rest})"
    )
