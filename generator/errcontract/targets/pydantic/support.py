"""Picks the pieces of plain source that one contract's `models.py` needs."""

import re
from functools import cache
from typing import NamedTuple

from errcontract.rendering import templates_folder

_BORROWED = ("_DATE_TIME", "_is_date_time", "_identity")
# A private definition: its first line, and all up to the next name that starts a line.
_DEFINITION = re.compile(r"^(?:@.*\n)?(?:def |class )?(_\w+).*\n(?:(?![\w@]).*\n)*", re.MULTILINE)
_PROSE = re.compile(r'""".*?"""|# [^\n]*', re.DOTALL)
_NAME = re.compile(r"(?<![.\w])\w+")


class Piece(NamedTuple):
    """A definition, and the names in its code."""

    source: str
    uses: set[str]


def pieces(wanted: set[str]) -> list[Piece]:
    """The pieces that are wanted, and those that they use, in the order of their files."""
    found = _pieces("python/runtime/_base/checks.py")
    known = {name: found[name] for name in _BORROWED} | _pieces("python/pydantic/support.py")
    needed = wanted & known.keys()
    while more := {use for name in needed for use in known[name].uses & known.keys()} - needed:
        needed |= more
    return [piece for name, piece in known.items() if name in needed]


@cache
def _pieces(file: str) -> dict[str, Piece]:
    source = (templates_folder() / file).read_text(encoding="utf-8")
    return {
        found[1]: Piece(found[0].rstrip(), set(_NAME.findall(_PROSE.sub("", found[0]))))
        for found in _DEFINITION.finditer(source)
    }
