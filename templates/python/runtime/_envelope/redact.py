"""Takes secrets out of an envelope, and leaves it valid."""

import re
from functools import cache
from typing import Any

from .._base.checks import checker
from .._base.json_values import loose
from .._base.rows import Rule
from .._tables.contract import SENSITIVE
from .._tables.secrets import SECRET_CLUES, SECRET_KEY, SECRET_PATTERNS

REDACTED = "[redacted]"

_FLAGS = re.IGNORECASE | re.ASCII
_SENSITIVE = frozenset(map(loose, SENSITIVE))
_CLUES = frozenset(clue for clues in SECRET_CLUES for clue in clues)
_secret_key = re.compile(SECRET_KEY, _FLAGS).search
_secret_field = cache(_secret_key)  # Only for declared names, which are few.
_MAX_ECHOES = 32
_SHORTEST_ECHO = 5


def redact_text(text: str) -> str:
    """Text without the credentials in URLs, headers, assignments and well-known token shapes."""
    seen = set(filter(text.lower().__contains__, _CLUES))
    for pattern, clues in zip(SECRET_PATTERNS.values(), SECRET_CLUES, strict=True) if seen else ():
        if not seen.isdisjoint(clues):
            text = re.sub(pattern, _keep_lead, text, flags=_FLAGS)
    return text


def redact(value: Any, rule: Rule | None = None) -> Any:
    """A copy of JSON data without its secrets, wherever else they are repeated in it."""
    hidden: dict[str, None] = {}
    first = _Redactor(hidden, []).walk(value, rule or {})
    echoes = sorted(list(hidden)[:_MAX_ECHOES], key=len, reverse=True)
    return _Redactor({}, echoes).walk(first, rule or {}) if echoes else first


def _keep_lead(found: re.Match[str]) -> str:
    return found[1] + REDACTED


class _Redactor:
    """Notes the strings that it hides. Given such strings, it hides their echoes instead."""

    def __init__(self, hidden: dict[str, None], echoes: list[str]) -> None:
        self._hidden, self._echoes = hidden, echoes

    def walk(self, value: Any, rule: Rule) -> Any:
        if "enum" in rule:
            return value
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, list):
            items = rule.get("items", {})
            is_header = len(value) == 2 and isinstance(value[0], str) and not rule
            if is_header and _secret_key(value[0]):
                return [value[0], self._hide(value[1])]
            return [self.walk(item, items) for item in value]
        return self._object(value, rule) if isinstance(value, dict) else value

    def _text(self, text: str) -> str:
        for echo in self._echoes:
            text = text.replace(echo, REDACTED)
        return text if self._echoes else redact_text(text)

    def _hide(self, value: Any) -> str:
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self._hide(item)
        elif len(str(value)) >= _SHORTEST_ECHO and str(value) not in REDACTED:
            self._hidden[str(value)] = None
        return REDACTED

    def _object(self, value: dict[str, Any], rule: Rule) -> dict[str, Any]:
        declared, result = rule.get("properties", {}), {}
        for key, item in value.items():
            inner = declared.get(key)
            if inner is not None:
                secret = _is_sensitive(inner) or ("enum" not in inner and _secret_field(key))
            else:
                inner = rule.get("additionalProperties") or {}
                secret = not inner and (loose(key) in _SENSITIVE or _secret_key(key))
                key = redact_text(key) if "://" in key else key
            harmless = item is None or (isinstance(item, bool) and not _is_sensitive(inner))
            new = self._hide(item) if secret and not harmless else self.walk(item, inner)
            if not inner or new == item or not checker(inner)(new):
                result[key] = new
            elif key in rule.get("required", ()):
                result[key] = inner.get("placeholder", new)
        return result


def _is_sensitive(rule: Rule) -> bool:
    return bool(rule.get("sensitive")) or ("items" in rule and _is_sensitive(rule["items"]))
