"""Redacts an envelope that is about to leave, and spares the text that the spec wrote for it."""

from typing import Any

from .._base.checks import checker
from .._base.json_values import as_text, to_json
from .._base.rows import Rule
from .._tables.contract import ERRORS, ROLES
from .._tables.decisions import CHECK_FIRST, ROUTING_ROLES
from .defaults import defaults
from .redact import Redactor, is_sensitive
from .roles import FIELDS, Envelope, unchecked_by_role, wire
from .secret_text import REDACTED
from .validate import rule_for


def sending_rule(envelope: Envelope) -> Rule:
    """The envelope's rule, with the fields that route it pinned to their values."""
    rule = rule_for(envelope.get(ROLES.get("code", "")))
    present = [ROLES[role] for role in ROUTING_ROLES if ROLES.get(role) in envelope]
    pinned = {
        name: {"enum": [envelope[name]]} for name in present if len(str(envelope[name])) < 200
    }
    message = [ROLES["message"]] if ROLES["message"] in envelope else []
    return {
        **rule,
        "properties": rule["properties"] | pinned,
        "required": [*rule.get("required", ()), *pinned, *message],
    }


def redact_envelope(envelope: Envelope) -> Envelope:
    """A copy of an envelope without its secrets. Its code's own message and alternatives stay."""
    redactor, envelope = Redactor(), to_json(envelope)
    clean: Envelope = redactor.redact(envelope, sending_rule(envelope))
    given, shown = unchecked_by_role(envelope), unchecked_by_role(clean)
    code = given.get("code")
    if clean == envelope or not isinstance(code, str) or code not in ERRORS:
        return clean
    before, after = given.get("alternatives"), shown.get("alternatives")
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        own = ERRORS[code].get("alternatives", ())
        pairs = zip(before, after, strict=True)
        clean |= wire(alternatives=[old if old in own else new for old, new in pairs])
    message = _catalog_message(code, given, str(shown.get("message")), redactor)
    rule = FIELDS[ROLES["message"]]
    if message is not None and not is_sensitive(rule) and not checker(rule)(message):
        clean |= wire(message=message)
    return clean


def _catalog_message(
    code: str, given: dict[str, Any], redacted: str, redactor: Redactor
) -> str | None:
    """A code's own message with only its details redacted. None if the failure has another."""
    category, rule = ERRORS[code]["category"], ERRORS[code].get("details", {})
    details, message = given.get("details", {}), given.get("message")
    if not isinstance(details, dict) or not details.keys() >= set(rule.get("required", ())):
        return None
    own = defaults(category, code, details)[ROLES["message"]]
    if not isinstance(message, str) or not message.startswith(own):
        return None
    rest = message.removeprefix(own)
    if rest.lstrip(". ") not in ("", CHECK_FIRST):
        return None
    shown = {}
    for key, value in details.items():
        inner = rule.get("properties", {}).get(key, {})
        text = as_text(redactor.redact(value, inner))
        is_kept = inner.get("sensitive") is False or text in redacted
        shown[key] = text if is_kept else REDACTED
    return str(defaults(category, code, shown)[ROLES["message"]]) + rest
