"""ECMA-262 patterns (with the `u` flag): which are portable, their Python form, and examples."""

import random
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACE = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e"
    r"\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
_SETS = {"d": r"\d", "D": r"\D", "w": r"\w", "W": r"\W", "s": _SPACE, "S": _NOT_SPACE}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r"}
_SYNTAX = r"^$\.*+?()[]{}|/"
_ANCHORS = {"^": "^", "$": r"\Z"}
_LIKELY = "a1A -_.:/@" + "".join(map(chr, range(33, 127))) + "\t\né"
_MAX_REPEAT = 1000
_MAX_DEPTH = 32


class PatternError(ValueError):
    """A pattern is malformed, or would not mean the same in every target."""


class Choice(NamedTuple):
    """A group, or a whole pattern: its branches, each a sequence."""

    branches: list[list["Form"]]


class Repeat(NamedTuple):
    """A part with a count that may vary, or a group with any count. `most` is None for no limit."""

    part: "Form"
    least: int
    most: int | None


class Lookahead(NamedTuple):
    """A lookahead as it was written, and what it looks for."""

    source: str
    inner: "Form"


Form = str | Choice | Repeat | Lookahead
"""The structure of a pattern. A string is the source of a part that can match in only one way."""


class _Piece(NamedTuple):
    python: str
    example: Callable[[random.Random, int], str] = lambda _chance, _stretch: ""
    form: Form = ""


def to_python(pattern: str) -> str:
    """A pattern for Python's `re.search` that accepts the same strings."""
    return f"(?a){_parse(pattern).python}"


def form_of(pattern: str) -> Form:
    """The structure of a pattern."""
    return _parse(pattern).form


def examples(pattern: str, length: int) -> Iterator[str]:
    """Strings that probably match, some of them about `length` long. Always the same ones."""
    piece, chance = _parse(pattern), random.Random(0)
    for stretch in (2, 0, 1, *range(max(0, length - 20), length + 1), *[3, 5, 8] * 50):
        yield piece.example(chance, stretch)


@cache
def _parse(pattern: str) -> _Piece:
    parser = _Parser(pattern)
    piece = parser.choice(0)
    if parser.rest:
        raise PatternError("a ')' closes no group")
    return piece


class _Parser:
    def __init__(self, pattern: str) -> None:
        self.rest = pattern

    def take(self, syntax: str) -> re.Match[str] | None:
        found = re.match(syntax, self.rest, re.ASCII | re.DOTALL)
        if found:
            self.rest = self.rest[found.end() :]
        return found

    def taken_since(self, earlier: str) -> str:
        return earlier[: len(earlier) - len(self.rest)]

    def choice(self, depth: int) -> _Piece:
        if depth > _MAX_DEPTH:
            raise PatternError(f"groups are nested more than {_MAX_DEPTH} deep")
        branches: list[list[_Piece]] = [[]]
        while self.rest and self.rest[0] != ")":
            if self.take(r"\|"):
                branches.append([])
            else:
                branches[-1].append(self.term(depth))
        return _Piece(
            "|".join("".join(piece.python for piece in branch) for branch in branches),
            lambda chance, n: "".join(each.example(chance, n) for each in chance.choice(branches)),
            Choice([[piece.form for piece in branch] for branch in branches]),
        )

    def term(self, depth: int) -> _Piece:
        start = self.rest
        if found := self.take(r"[$^]"):
            return _Piece(_ANCHORS[found[0]], form=found[0])
        if found := self.take(r"\(\?[=!]"):
            inner = self.group(depth)
            lookahead = Lookahead(self.taken_since(start), inner.form)
            return _Piece(f"{found[0]}{inner.python})", form=lookahead)
        atom = self.atom(depth)
        if not isinstance(atom.form, Choice):
            atom = atom._replace(form=self.taken_since(start))
        found = self.take(r"(?:([*+?])|\{(\d{1,9})(,?)(\d{0,9})\})\??")
        if not found:
            return atom
        if found[1]:
            least, most = int(found[1] == "+"), 1 if found[1] == "?" else _MAX_REPEAT
        else:
            least = int(found[2])
            most = int(found[4] or _MAX_REPEAT) if found[3] else least
        if not least <= most <= _MAX_REPEAT:
            raise PatternError(f"{found[0]} must count upwards, to {_MAX_REPEAT} at most")

        def repeat(chance: random.Random, stretch: int) -> str:
            first = atom.example(chance, stretch)
            count = min(max(least, stretch), most, 100_000 // max(len(first), 1))
            if len(first) == 1:
                return "".join(atom.example(chance, stretch) for _ in range(count))
            return first * count

        endless = found[1] in ("*", "+") or (found[3] and not found[4])
        form: Form = Repeat(atom.form, least, None if endless else most)
        if isinstance(atom.form, str) and least == most and not endless:
            form = self.taken_since(start)
        return _Piece(atom.python + found[0], repeat, form)

    def group(self, depth: int) -> _Piece:
        inner = self.choice(depth + 1)
        if not self.take(r"\)"):
            raise PatternError("a '(' is never closed")
        return inner

    def atom(self, depth: int) -> _Piece:
        if self.take(r"\((?!\?)|\(\?:|\(\?<[A-Za-z_]\w*>"):
            inner = self.group(depth)
            return _Piece(f"(?:{inner.python})", inner.example, inner.form)
        if self.take(r"\(\?"):
            raise PatternError("lookbehind, flags and other '(?' forms differ between languages")
        if self.take(r"\."):
            return _one_of(r"[^\n\r\u2028\u2029]")
        if found := self.take(r"\[(\^?)"):
            return self.character_class(found[1])
        if found := self.take(r"\\([dDwWsS])"):
            return _one_of(f"[{_SETS[found[1]]}]" if found[1] in "sS" else found[0])
        if self.rest[0] in "*+?{}]":
            raise PatternError(f"this {self.rest[0]!r} repeats or closes nothing; escape it")
        char = self.character(_SYNTAX)
        return _Piece(_escape(char), lambda _chance, _stretch: char)

    def character_class(self, negation: str) -> _Piece:
        parts, named = [], ""
        while not self.take(r"\]"):
            python, low = self.member()
            if self.take(r"-(?!\])"):
                end, high = self.member()
                if not low or not high or low > high:
                    raise PatternError("a range needs two characters in order; write \\- for '-'")
                python = f"{python}-{end}"
            parts.append(python)
            named += low
        if not parts:
            raise PatternError("an empty class differs between languages; write \\] for ']'")
        return _one_of(f"[{negation}{''.join(parts)}]", named)

    def member(self) -> tuple[str, str]:
        if not self.rest:
            raise PatternError("a '[' is never closed")
        if re.match(r"\[|&&|--|~~", self.rest):
            raise PatternError(f"{self.rest[:2]!r} inside a class differs between languages")
        if found := self.take(r"\\([dDwWsS])"):
            return _SETS[found[1]], ""
        char = self.character(_SYNTAX + "-")
        return _escape(char), char

    def character(self, escapable: str) -> str:
        if found := self.take(r"[^\\]"):
            return found[0]
        if found := self.take(r"\\c([A-Za-z])"):
            return chr(ord(found[1]) % 32)
        if found := self.take(r"\\x([\da-fA-F]{2})|\\u([\da-fA-F]{4})|\\u\{([\da-fA-F]{1,6})\}"):
            point = int(found[1] or found[2] or found[3], 16)
            if 0xD800 <= point <= 0xDFFF or point > 0x10FFFF:
                raise PatternError(f"{found[0]} is no character; write the character itself")
            return chr(point)
        escaped, self.rest = self.rest[1:2], self.rest[2:]
        if escaped and (escaped in _CONTROLS or escaped in escapable):
            return _CONTROLS.get(escaped, escaped)
        if escaped.isalnum():
            raise PatternError(f"\\{escaped} differs between languages")
        raise PatternError(f"ECMA-262 has no escape \\{escaped}; leave out the backslash")


def _escape(char: str) -> str:
    return re.escape(char) if char.isprintable() else ascii(char)[1:-1]


def _one_of(python: str, named: str = "") -> _Piece:
    def example(chance: random.Random, stretch: int) -> str:
        fitting = re.findall(python, _LIKELY + named, re.ASCII) or [""]
        return str(fitting[0] if stretch < 3 else chance.choice(fitting))

    return _Piece(python, example)
