"""A page as data, so that the Markdown and the HTML have the same content."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BREAKS = re.compile(r"[\t\n\r\x85\u2028\u2029]+ *")
_INVISIBLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_IN_ANCHOR = re.compile(r"[^A-Za-z0-9_.-]")


class Code(NamedTuple):
    """A name or a value, which links to an anchor on the page if one is given."""

    text: str
    anchor: str = ""


Span = str | Code
Line = Span | list[Span]


class Heading(NamedTuple):
    """A title within a section."""

    text: Line
    anchor: str = ""


class Paragraph(NamedTuple):
    """Running text."""

    text: Line


class Table(NamedTuple):
    """Rows, each of which its first cell names."""

    head: Sequence[str]
    rows: Sequence[Sequence[Line]]


class Facts(NamedTuple):
    """Labelled lines."""

    rows: Sequence[tuple[str, Line]]


class Listing(NamedTuple):
    """Code or JSON."""

    language: str
    text: str


class Examples(NamedTuple):
    """Listings that the HTML folds away under a title."""

    title: str
    listings: Sequence[Listing]


class Flow(NamedTuple):
    """Questions, each with the action that a yes leads to, and the action if none applies."""

    steps: Sequence[tuple[Sequence[str], str]]
    otherwise: str


class Entry(NamedTuple):
    """An error of the catalog."""

    code: str
    category: str
    blocks: "Sequence[Block]"


class Catalog(NamedTuple):
    """Entries that the HTML can filter."""

    entries: Sequence[Entry]


Block = Heading | Paragraph | Table | Facts | Listing | Examples | Flow | Catalog


class Section(NamedTuple):
    """A part of the page that the contents list."""

    anchor: str
    title: str
    blocks: Sequence[Block]


def anchor(kind: str, name: str) -> str:
    """An anchor that depends on the name alone, and differs for every name."""
    return f"{kind}-" + _NOT_IN_ANCHOR.sub(lambda found: f"~{ord(found[0]):x}~", name)


def link(kind: str, name: str) -> Code:
    """The name of a code or a tool, linked to its entry."""
    return Code(name, anchor(kind, name))


def prose(text: str, *values: Span) -> list[Span]:
    """Our own text, where backticks mark code and each `{}` stands for one of the values."""
    spans: list[Span] = []
    for piece, value in zip(text.split("{}"), (*values, ""), strict=True):
        spans += [Code(part) if index % 2 else part for index, part in enumerate(piece.split("`"))]
        spans.append(value)
    return spans


def joined(lines: Iterable[Line], separator: str = ", ") -> list[Span]:
    """Those lines that are not empty, one after another."""
    spans: list[Span] = []
    for line in filter(None, lines):
        spans += [separator, *line] if isinstance(line, list) else [separator, line]
    return spans[1:]


def visible(text: str) -> str:
    """Text with control characters written as JSON, Python and TypeScript all escape them."""
    if text.replace("\n", "").isprintable():
        return text
    return _INVISIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """Text with no line breaks or control characters."""
    return text if text.isprintable() else visible(_BREAKS.sub(" ", text))
