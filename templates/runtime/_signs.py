"""What the classifier has found out about a failure, and the envelope that follows from it."""

from collections.abc import Iterable
from typing import NamedTuple

from ._contract import ERRORS, MATCHES, VERDICTS
from ._envelope import Envelope, repair, wire, without_retry
from ._failure import defaults
from ._redact import redact_text


class Sign(NamedTuple):
    """One of the five verdicts, and what else is known. By default only `transient` is retried."""

    verdict: str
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


def envelope_of(sign: Sign, code: str | None) -> Envelope:
    """The envelope for a sign, or for the code that it was matched to."""
    if code is not None:
        payload = defaults(ERRORS[code]["category"], code, {})
        # One request says nothing of the steps before it, so a classifier never says `none`.
        effect = "unknown" if ERRORS[code].get("effect") == "unknown" else sign.effect
        payload = {key: value for key, value in payload.items() if key not in wire(effect="")}
        return repair(payload | wire(effect=effect, retry_after_ms=sign.wait_ms)).envelope
    retryable = sign.verdict == "transient" if sign.retryable is None else sign.retryable
    category = VERDICTS[sign.verdict]
    payload = wire(
        flag=True,
        category=category,
        retryable=retryable,
        message=redact_text(sign.message),
        category_detail=sign.detail if category == VERDICTS["other"] else None,
        effect=sign.effect,
        retry_after_ms=sign.wait_ms,
    )
    envelope = repair(payload).envelope
    return envelope if retryable else without_retry(envelope)
