"""What the classifier has found out about a failure, and the envelope that follows from it."""

from collections.abc import Iterable
from typing import NamedTuple

from .._base.rows import FailureKind
from .._envelope.defaults import defaults
from .._envelope.redact import redact_text
from .._envelope.repair import repair, without_retry
from .._envelope.roles import Envelope, wire
from .._tables.contract import CATEGORY_OF_KIND, ERRORS, MATCHES


class Diagnosis(NamedTuple):
    """One of the five kinds, and what else is known. By default only `transient` is retried."""

    kind: FailureKind
    message: str
    detail: str
    retryable: bool | None = None
    wait_ms: int | None = None
    effect: str | None = None
    keys: tuple[tuple[str, str], ...] = ()
    """What the spec's `matches` may know it by, as kind and value, the most specific first."""


def matched(keys: Iterable[tuple[str, str]], tool: str | None) -> str | None:
    """The code that the spec gives to the first key that it knows. One for the tool wins."""
    keys = list(keys)
    for scope in (tool, None):
        for key in keys:
            for match in MATCHES:
                if (match["kind"], match["value"]) == key and match["tool"] == scope:
                    return str(match["code"])
    return None


def envelope_of(diagnosis: Diagnosis, code: str | None) -> Envelope:
    """The envelope for a diagnosis, or for the code that it was matched to."""
    if code is not None:
        payload = defaults(ERRORS[code]["category"], code, {})
        # One request says nothing of the steps before it, so a classifier never says `none`.
        effect = "unknown" if ERRORS[code].get("effect") == "unknown" else diagnosis.effect
        payload = {key: value for key, value in payload.items() if key not in wire(effect="")}
        return repair(payload | wire(effect=effect, retry_after_ms=diagnosis.wait_ms)).envelope
    retryable = (
        diagnosis.kind == "transient" if diagnosis.retryable is None else diagnosis.retryable
    )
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
