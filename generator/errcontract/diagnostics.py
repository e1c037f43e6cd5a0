"""Located findings, and their text, JSON and GitHub forms."""

import difflib
import json
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Literal

from errcontract.contract import Json, Position

Severity = Literal["error", "warning", "note"]
MAX_FAULTS = 1000
_EXCERPT_WIDTH = 120
_NEIGHBOURS = 20
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


@dataclass(frozen=True)
class Finding:
    """Something to tell the user about one place. `facts` are further keys of the JSON form."""

    id: str
    severity: Severity
    message: str
    at: Position
    hint: str = ""
    facts: Mapping[str, Json] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        label = "" if self.severity == "error" else f"{self.severity}: "
        lines = [f"{self.at!r}: {label}{self.message} [{self.id}]", *_excerpt(self.at)]
        lines += [f"  hint: {self.hint}"] if self.hint else []
        return "\n".join(map(printable, lines))

    def as_json(self) -> dict[str, Json]:
        """The finding as plain data."""
        return {
            "id": self.id,
            "severity": self.severity,
            "file": self.at.file,
            "line": self.at.line,
            "column": self.at.column,
            "message": self.message,
            "hint": self.hint,
            **self.facts,
        }

    def as_github(self) -> str:
        """The finding as a GitHub Actions annotation."""
        file = _github_text(self.at.file).replace(":", "%3A").replace(",", "%2C")
        place = f"file={file},line={self.at.line},col={self.at.column},title={self.id}"
        text = "%0A".join(_github_text(part) for part in (self.message, self.hint) if part)
        return f"::{_GITHUB_LEVELS[self.severity]} {place}::{text}"


class Error(Exception):
    """Bad input, or output that cannot be written. The text says what to do about it."""


class SpecError(Error):
    """A spec has faults. The text lists them all."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class Report:
    """Collects findings, so that one run tells of them all."""

    def __init__(self) -> None:
        self._found: dict[Finding, None] = {}
        self._faults = 0
        self.silenced: set[str] = set()
        """The ids of the warnings that are not recorded."""

    def error(self, id: str, at: Position, message: str, hint: str) -> None:
        """Records a fault, which stops generation. One past the limit raises SpecError."""
        if self._faults == MAX_FAULTS:
            stop = f"stopped after {MAX_FAULTS:,} faults"
            raise SpecError([*self.findings, Finding("limit", "error", stop, at, "mend those")])
        fault = Finding(id, "error", message, at, hint)
        self._faults += fault not in self._found
        self._found[fault] = None

    def warning(self, id: str, at: Position, message: str, hint: str) -> None:
        """Records something that works, but perhaps not as meant."""
        if id not in self.silenced:
            self._found[Finding(id, "warning", message, at, hint)] = None

    @property
    def findings(self) -> list[Finding]:
        """What was recorded, once each, in the order of the files' lines."""
        return sorted(self._found, key=lambda each: each.at[:3])

    def raise_faults(self) -> None:
        """Raises SpecError if there is any fault."""
        if self._faults:
            raise SpecError(self.findings)


def format_findings(findings: Iterable[Finding], form: str) -> str:
    """The findings as `text`, `json` or `github`."""
    if form == "json":
        return json.dumps({"findings": [each.as_json() for each in findings]}, indent=2)
    return "\n".join(each.as_github() if form == "github" else str(each) for each in findings)


def summary(findings: Iterable[Finding]) -> str:
    """Every fault in full, after two lines for each rule that has warnings."""
    by_rule: dict[str, list[Finding]] = {}
    faults = []
    for each in findings:
        if each.severity == "error":
            faults.append(str(each))
        else:
            by_rule.setdefault(each.id, []).append(each)
    lines = []
    for first, *rest in by_rule.values():
        more = f" ({len(rest):,} more like it)" if rest else ""
        lines += [
            f"{first.at!r}: warning: {first.message} [{first.id}]{more}",
            f"  hint: {first.hint}",
        ]
    if (total := sum(map(len, by_rule.values()))) > len(by_rule):
        lines.append(
            f"`errcontract lint` lists all {total:,} warnings. The spec can `silence` a rule."
        )
    return "\n".join([*map(printable, lines), *faults])


class Suggester:
    """Gives hints for words that are not among some choices."""

    def __init__(self, choices: Iterable[str]) -> None:
        self._known = {choice.casefold(): choice for choice in choices}
        self._by_start = sorted(self._known)
        self._by_end = sorted(each[::-1] for each in self._known)

    def hint(self, word: str) -> str:
        """The nearest choice, or else the first few."""
        typed = unicodedata.normalize("NFKC", word[:100]).casefold()
        backwards = _neighbours(typed[::-1], self._by_end)
        near = {*_neighbours(typed, self._by_start), *(each[::-1] for each in backwards)}
        if close := difflib.get_close_matches(typed, near, n=1):
            return f"did you mean {self._known[close[0]]!r}?"
        if not self._known:
            return "none is declared"
        shown = ", ".join(islice(self._known.values(), 20))
        return f"choose from {shown}{', ...' if len(self._known) > 20 else ''}"


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint for a word that is not one of the choices."""
    return Suggester(choices).hint(word)


def _neighbours(word: str, ordered: list[str]) -> list[str]:
    """The choices that start most like a word. Comparing it with a whole catalog is slow."""
    place = bisect(ordered, word)
    return ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor, change its colours or start a line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _github_text(text: str) -> str:
    return printable(text).replace("%", "%25")


@lru_cache(maxsize=4)
def _lines(source: str) -> list[str]:
    return source.splitlines()


def _excerpt(at: Position) -> list[str]:
    lines = _lines(at.source)
    if at.line > len(lines):
        return []
    start = max(0, at.column - _EXCERPT_WIDTH + 20)
    line = lines[at.line - 1][start : start + _EXCERPT_WIDTH].replace("\t", " ")
    return [f"    {line}", "    " + " " * len(printable(line[: at.column - 1 - start])) + "^"]
