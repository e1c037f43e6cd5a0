"""Classifies an exception, through its causes and groups."""

import logging
from collections.abc import Iterator

from .._envelope.guards import guard_for
from .._envelope.policy import policy
from .._envelope.raised import attached_envelope
from .._envelope.repair import amended, caution, repair
from .._envelope.roles import Envelope, by_role
from .._tables.contract import IDEMPOTENT, NAME
from .diagnosis import Diagnosis, envelope_of, matched
from .libraries import class_names, diagnose

_MAX_CAUSES = 50
# Libraries call these a failed connection too, though the cause knows better.
_DECISIVE = frozenset({"ssl.SSLError", "socket.gaierror"})
_WRAPPERS = frozenset({"urllib.URLError", "urllib3.HTTPError", "requests.RequestException"})

log = logging.getLogger(NAME)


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
    return not isinstance(exception, Exception) or type(exception).__name__ == "CancelledError"


def describe(
    exception: BaseException, tool: str | None, idempotent: bool | None = None
) -> Envelope:
    """As `classify`, for any exception. `idempotent` overrules the spec."""
    if (own := attached_envelope(exception)) is not None:
        return repair(own).envelope
    envelope = _through_causes(exception, tool, set())
    if not (IDEMPOTENT.get(tool or "") if idempotent is None else idempotent):
        return amended(envelope, effect="unknown")
    return amended(envelope, effect=None) if by_role(envelope).get("effect") == "none" else envelope


def _through_causes(exception: BaseException, tool: str | None, seen: set[int]) -> Envelope:
    chain = list(_chain(exception, seen))
    diagnoses = [(each, diagnosis) for each, diagnosis in chain if diagnosis is not None]
    diagnosis = diagnoses[0][1] if diagnoses else None
    if diagnosis and diagnosis.kind in ("transient", "other") and not diagnosis.keys:
        diagnosis = next(
            (s for each, s in reversed(diagnoses) if _DECISIVE & {*class_names(each)}), diagnosis
        )
    keys = [key for each, found in chain for key in (*(found.keys if found else ()), *_keys(each))]
    name = type(exception).__name__
    unknown = Diagnosis("other", f"The tool failed with an unexpected {name}. See its log.", name)
    if code := matched(keys, tool):
        return envelope_of(diagnosis or unknown, code)
    if diagnosis is not None:
        return envelope_of(diagnosis, None)
    last = chain[-1][0] if chain else exception
    if (own := attached_envelope(last)) is not None:
        return repair(own).envelope
    if isinstance(last, BaseExceptionGroup) and chain:
        members = [each for each in last.exceptions if id(each) not in seen]
        if members:
            return _gravest([_through_causes(each, tool, seen) for each in members], tool)
    log.error("Unexpected %s in %s", name, tool or "a tool", exc_info=exception)
    return envelope_of(unknown, None)


def _chain(
    error: BaseException, seen: set[int]
) -> Iterator[tuple[BaseException, Diagnosis | None]]:
    """An exception and its causes, outermost first, each with what is known of it."""
    in_library = False
    for _ in range(_MAX_CAUSES):
        if id(error) in seen:
            return
        seen.add(id(error))
        if attached_envelope(error) is not None or isinstance(error, BaseExceptionGroup):
            yield error, None
            return
        diagnosis = diagnose(error)
        yield error, diagnosis
        # What was being handled when user code broke is no cause. Libraries do wrap that way.
        in_library = in_library or diagnosis is not None or bool(_WRAPPERS & {*class_names(error)})
        wrapped = (vars(error).get("reason"), *error.args, error.__context__) if in_library else ()
        cause = next(
            (each for each in (error.__cause__, *wrapped) if isinstance(each, Exception)), None
        )
        if cause is None:
            return
        error = cause


def _keys(error: BaseException) -> Iterator[tuple[str, str]]:
    for cls in type(error).__mro__:
        module, name = str(cls.__module__), cls.__qualname__
        for each in (f"{module}.{name}", f"{module.partition('.')[0]}.{name}", cls.__name__):
            yield "exception", each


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
