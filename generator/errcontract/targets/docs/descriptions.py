"""The spec's own words. Paragraphs, code spans and fenced code are kept; all else is plain text."""

import json
import re
from textwrap import dedent

from errcontract.contract import Extensions
from errcontract.targets.docs.blocks import (
    Block,
    Break,
    Code,
    Fact,
    Line,
    Listing,
    Paragraph,
    Span,
    joined,
)

_FENCED = re.compile(r"^ *```[\w+-]* *\n((?:(?! *```).*\n)+) *``` *$", re.MULTILINE)
# A blank line ends a paragraph, and so does the start of an item in a list.
_PARAGRAPH_END = re.compile(r"\n(?:\s*\n|(?=[ \t]*(?:[-*+•]|\d{1,3}[.)]) ))")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_BREAK = Break()


def paragraphs(description: str) -> list[Block]:
    """A description that stands by itself."""
    if "\n" not in description:
        return [Paragraph(_with_code(description.strip()))] if description else []
    found: list[Block] = []
    for index, part in enumerate(_FENCED.split(description.replace("\r\n", "\n"))):
        if index % 2:
            found.append(Listing("text", dedent(part).rstrip().expandtabs(4)))
        else:
            found += map(Paragraph, _lines(part))
    return found


def inline(description: str) -> Line:
    """A description within a cell or a list."""
    if "\n" not in description:
        return _with_code(description.strip())
    return joined(_lines(description), _BREAK)


def own_keys(extensions: Extensions) -> list[Fact]:
    """The `x-*` keys of a part of the spec."""
    return [(Code(key), _own_value(value)) for key, value in extensions.items()]


def with_own_keys(description: str, extensions: Extensions) -> Line:
    """A description within a cell, with a line for each `x-*` key."""
    if not extensions:
        return inline(description)
    keys = [joined([Code(key), _own_value(value)], ": ") for key, value in extensions.items()]
    return joined([inline(description), *keys], _BREAK)


def _own_value(value: object) -> Line:
    if isinstance(value, str) and value.strip():
        return inline(value)
    return Code(json.dumps(value, ensure_ascii=False))


def _lines(text: str) -> list[Line]:
    return [_with_code(each) for each in map(str.strip, _PARAGRAPH_END.split(text)) if each]


def _with_code(text: str) -> Line:
    if "`" not in text:
        return text
    first, *rest = _CODE_SPAN.split(text)
    spans: list[Span] = [first]
    for code, after in zip(rest[1::3], rest[2::3], strict=True):
        spans += [Code(code.strip() or code), after]
    return spans
