"""Gives the spec's names their identifiers, and reports those that would be the same."""

import unicodedata

from errcontract import names
from errcontract.spec.document import Document, KeyPath


class Scope:
    """Identifiers that must differ: the fields of one object, or a contract's types."""

    def __init__(self, document: Document, taken: frozenset[str] = frozenset()) -> None:
        self._document = document
        self._owners = dict.fromkeys(taken, "a type that every contract has")

    def __contains__(self, identifier: str) -> bool:
        return identifier in self._owners

    def claim(self, identifier: str, path: KeyPath, *, spelled: str = "") -> str:
        """Takes an identifier for the entry at a path. `spelled` is the form to compare."""
        owner = repr(next(step for step in reversed(path) if step not in ("items", "name")))
        key = spelled or identifier
        if key in self._owners:
            message = f"{owner} and {self._owners[key]} would both be {identifier!r} in code"
            cure = "another 'name'" if path[-1] == "name" else "one of them a 'symbol'"
            self._document.error("name-collision", path, message, f"give {cure}", key=True)
        self._owners.setdefault(key, owner)
        return identifier


def is_identifier(text: str) -> bool:
    """Whether text can name things, as it is, in every target."""
    return text.isidentifier() and text[0] != "_" and unicodedata.is_normalized("NFKC", text)


def chosen(document: Document, path: KeyPath, symbol: str | None) -> str | None:
    """The identifier that the spec gives at a path, if it is a usable one."""
    if symbol is None or is_identifier(symbol):
        return symbol
    hint = f"start with a letter, then letters, digits and underscores: {names.snake(symbol)}"
    document.error("bad-name", path, f"{symbol!r} is not an identifier", hint)
    return None


def type_name(symbol: str | None, name: str) -> str:
    """A type's name: a symbol that is written as one already, or else made from the words."""
    if symbol and symbol[0].isupper() and "_" not in symbol:
        return symbol
    return names.pascal(symbol or name)
