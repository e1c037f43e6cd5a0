"""An envelope as a problem document (RFC 9457), and back."""

from itertools import takewhile
from typing import Any

from .._base.checks import checker
from .._base.json_values import clip
from .._tables.contract import CATEGORIES, ENVELOPE, ROLES
from .._tables.protocols import STATUS_TITLES
from .marks import has_exact_flag, is_envelope
from .repair import repair, spec_status
from .roles import FIELDS, ROLE_OF, Envelope, respelled
from .validate import validate

_MEMBERS = ("type", "title", "status", "detail")
_BLANK = "about:blank"
_LONGEST_DETAIL = 500
_HOLDERS = ("error", "detail")
"""The keys under which other web frameworks put what they are given."""


def status_of(envelope: Envelope) -> int:
    """The HTTP status of a valid envelope. RFC 9457 wants it to equal any `status` member."""
    return int(envelope["status"]) if _is_status(envelope.get("status")) else spec_status(envelope)


def with_status(envelope: Envelope, status: int) -> Envelope:
    """An envelope whose own `status`, if it has one, agrees with that of its response."""
    changed = envelope | {"status": status}
    return changed if _is_status(envelope.get("status")) and not validate(changed) else envelope


def problem_members(envelope: Envelope, status: int) -> dict[str, Any]:
    """The standard members that an envelope lacks, and that its contract has no other use for."""
    members = {
        "type": _BLANK,
        "title": STATUS_TITLES.get(str(status)),
        "status": status,
        "detail": _detail_of(envelope),
    }
    return {
        name: value
        for name, value in members.items()
        if value and name not in envelope and name not in ROLE_OF
        if not checker(FIELDS.get(name, {}))(value)
    }


def envelope_in(body: Any) -> Envelope | None:
    """The envelope in a response's parsed body, without the members that `to_http` added.

    None for a vendor's body that only shares some keys with an envelope.
    """
    if not isinstance(body, dict):
        return None
    candidates = [body, *(body[name] for name in _HOLDERS if isinstance(body.get(name), dict))]
    return next(filter(None, map(_as_envelope, candidates)), None)


def _as_envelope(body: dict[str, Any]) -> Envelope | None:
    added = _added_members(body)
    payload = respelled({name: value for name, value in body.items() if name not in added})
    is_flagged, category = has_exact_flag(payload), payload.get(ROLES["category"])
    is_known = isinstance(category, str) and category in CATEGORIES
    is_ours = is_flagged or is_known or ROLES.get("retryable") in payload or not validate(payload)
    return repair(payload).envelope if is_ours and is_envelope(payload, is_flagged) else None


def _added_members(body: dict[str, Any]) -> list[str]:
    """The members that stand beside the envelope, and are no part of it."""
    # JavaScript puts keys that look like numbers first, so their place says nothing.
    names = [name for name in body if not (name.isascii() and name.isdigit())]
    leading = list(takewhile(lambda name: _is_as_added(name, body), names))
    # `to_http` puts its members first, so any later one is the envelope's own. But `detail` also
    # comes first where the keys have been sorted.
    if leading and (leading != ["detail"] or names != sorted(names)):
        return leading
    others = [name for name in _MEMBERS if name in body and name not in FIELDS]
    return others if all(_is_as_added(name, body) for name in others) else []


def _is_as_added(name: str, body: dict[str, Any]) -> bool:
    """Whether a member has a value that `problem_members` gives."""
    if name in ROLE_OF or name in ENVELOPE.get("required", ()):
        return False
    value = body[name]
    return (
        (name == "type" and value == _BLANK)
        or (name == "title" and value in STATUS_TITLES.values())
        or (name == "status" and _is_status(value))
        or (name == "detail" and value == _detail_of(body))
    )


def _detail_of(envelope: Envelope) -> str:
    message = envelope.get(ROLES["message"])
    return clip(message, _LONGEST_DETAIL) if isinstance(message, str) else ""


def _is_status(value: Any) -> bool:
    return type(value) is int and 400 <= value <= 599
