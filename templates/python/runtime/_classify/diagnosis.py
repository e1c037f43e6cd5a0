"""What the classifier has found out about a failure, and the envelope that follows from it."""

from typing import NamedTuple

from .._base.rows import FailureKind
from .._envelope.defaults import defaults
from .._envelope.effects import with_unknown_effect
from .._envelope.redact import redact_text
from .._envelope.repair import amended, repair, without_retry
from .._envelope.roles import Envelope, wire
from .._tables.contract import CATEGORY_OF_KIND, ERRORS
from .matches import Clue, Fit


class Diagnosis(NamedTuple):
    """One of the five kinds, and what else is known. By default only `transient` is retried."""

    kind: FailureKind
    message: str
    detail: str
    retryable: bool | None = None
    wait_ms: int | None = None
    effect: str | None = None
    clues: tuple[Clue, ...] = ()
    """What the spec's `matches` may know it by, the most specific first."""
    envelope: Envelope | None = None
    """The envelope that a response held, which says it all."""


def envelope_of(diagnosis: Diagnosis, fit: Fit | None, idempotent: bool | None = None) -> Envelope:
    """The envelope for a diagnosis, or for the code of the match that it fits."""
    if diagnosis.envelope is not None:
        return diagnosis.envelope
    envelope = _of_kind(diagnosis) if fit is None else _of_code(diagnosis, fit)
    by_default = ERRORS[fit.match["code"]].get("effect") if fit else None
    if "unknown" in (diagnosis.effect, by_default):
        return with_unknown_effect(envelope, idempotent)
    return envelope


def _of_code(diagnosis: Diagnosis, fit: Fit) -> Envelope:
    code = fit.match["code"]
    payload = defaults(ERRORS[code]["category"], code, {})
    text = diagnosis.message if fit.match["kind"] == "http" else fit.text
    if fit.match.get("keep_message") and text.strip():
        payload |= wire(message=redact_text(text))
    # One request says nothing of the steps before it, so the code's `effect: none` is left out.
    return amended(payload, effect=None, retry_after_ms=diagnosis.wait_ms)


def _of_kind(diagnosis: Diagnosis) -> Envelope:
    retryable = diagnosis.retryable
    if retryable is None:
        retryable = diagnosis.kind == "transient"
    category = CATEGORY_OF_KIND[diagnosis.kind]
    payload = wire(
        flag=True,
        category=category,
        retryable=retryable,
        message=redact_text(diagnosis.message),
        category_detail=diagnosis.detail if category == CATEGORY_OF_KIND["other"] else None,
        effect=diagnosis.effect,
        retry_after_ms=diagnosis.wait_ms,
    )
    envelope = repair(payload).envelope
    return envelope if retryable else without_retry(envelope)
