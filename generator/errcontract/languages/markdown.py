"""Puts any text into Markdown so that it stays text, on GitHub and in CommonMark."""

import re
from collections.abc import Iterable, Sequence

_ACTIVE = re.compile(r"[\\`*\[\]<>&~$#]|_(?<![^\W_]_)|_(?![^\W_])|:(?=//)|\.(?<=www\.)")
_BLOCK_START = re.compile(r"[-+=]|\d{1,9}[.)](?= |$)")
_TICKS = re.compile(r"`+")


def text(value: str) -> str:
    """One line of text, with nothing in it that formats, links or starts a block."""
    escaped = _ACTIVE.sub(_escape, value)
    if start := _BLOCK_START.match(escaped):
        return f"{escaped[: start.end() - 1]}\\{escaped[start.end() - 1 :]}"
    return escaped


def code(value: str) -> str:
    """One line of text as a code span."""
    ticks = _fence(value, 1)
    padding = " " if len(ticks) > 1 or not value or value[0] == " " else ""
    return f"{ticks}{padding}{value}{padding}{ticks}"


def table(head: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """A table of cells that are Markdown already, with no tabs or line breaks."""
    body = "\n".join(map("\t".join, (head, ["---"] * len(head), *rows))).replace("|", "\\|")
    return "| " + body.replace("\t", " | ").replace("\n", " |\n| ") + " |"


def code_block(value: str, language: str) -> str:
    """Lines of text in a fence that none of them can close."""
    ticks = _fence(value, 3)
    return f"{ticks}{language}\n{value}\n{ticks}"


def _escape(found: re.Match[str]) -> str:
    return "\\" + found[0]


def _fence(value: str, least: int) -> str:
    longest = max(map(len, _TICKS.findall(value))) if "`" in value else 0
    return "`" * max(least, longest + 1)
