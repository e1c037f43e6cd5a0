"""A failure as an HTTP response, and back."""

from typing import Any

from .._base.json_values import encode
from .._classify.http import classify_http
from .._envelope.outgoing import redact_envelope
from .._envelope.problem import problem_members, status_of
from .._envelope.roles import Envelope, by_role
from .._tables.contract import POLICY
from .dumps import as_envelope, fitted

MEDIA_TYPE = "application/problem+json"
_NOT_MODIFIED = 304
_ROOM_FOR_MEMBERS = 80


def to_http(failure: object) -> tuple[int, dict[str, str], str]:
    """The status, headers and body for a failure: a problem document that holds its envelope.

    It takes what `dumps` takes, and the body is likewise redacted and within `max_chars`.
    """
    envelope = as_envelope(failure)
    return response_for(envelope, status_of(envelope))


def response_for(envelope: Envelope, status: int) -> tuple[int, dict[str, str], str]:
    """As `to_http`, for a valid envelope whose status is settled."""
    sent, budget = redact_envelope(envelope), POLICY["max_chars"]
    # One that fits is never cut for the sake of the standard members, which are all optional.
    sent = fitted(sent, budget if len(encode(sent)) <= budget else budget - _ROOM_FOR_MEMBERS)
    members = problem_members(sent, status)
    while members and len(encode(members | sent)) > budget:
        members.popitem()
    headers = {"Content-Type": MEDIA_TYPE}
    if (wait_ms := by_role(sent).get("retry_after_ms")) is not None:
        headers["Retry-After"] = str((int(wait_ms) + 999) // 1000)
    return status, headers, encode(members | sent)


def from_response(response: Any, *, tool: str | None = None) -> Envelope | None:
    """The envelope for a response of httpx or requests, or None if it is a success.

    A success's body is not touched. Name the `tool` to use its own `matches`.
    """
    status = response.status_code
    if status < 300 or status == _NOT_MODIFIED:
        return None
    return classify_http(status, response.headers, _text_of(response), tool=tool)


def _text_of(response: Any) -> str | None:
    """The body of a response. A stream that cannot be read leaves the status to speak."""
    try:
        content: bytes = response.read() if hasattr(response, "read") else response.content
    except Exception:
        return None
    try:
        return content.decode()  # JSON is UTF-8, where requests would guess.
    except UnicodeDecodeError:
        return str(response.text)
