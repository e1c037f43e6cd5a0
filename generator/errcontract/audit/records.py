"""Splits a stream into JSON records, holding no more than about one of them at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from errcontract.contract import Json

MAX_RECORD = 16_000_000
"""The most characters that one record may have."""

_CHUNK = 1 << 14
_LONGEST_TOKEN = 16
_SPACE = re.compile(r"[ \t\n\ufeff\x1e]*")
_REST_OF_LINE = re.compile(r"[ \t]*(\n|\Z)")
_LONE_BRACKET = re.compile(r"[{\[][ \t]*\n")
_AFTER_ITEM = re.compile(r"[ \t]*([\n,\]]|\Z)")


class Record(NamedTuple):
    """A JSON value, where it starts, and its length. Or else the `fault` of what stands there."""

    line: int
    column: int
    value: Json = None
    size: int = 0
    fault: str = ""


class _UnreadableError(Exception):
    """What is wrong with a record, in words that quote none of it."""


def _refuse_constant(name: str) -> NoReturn:
    raise _UnreadableError(f"{name} is not JSON")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).raw_decode


def read_records(stream: Any) -> Iterator[Record]:
    """The values of a binary stream, which is then closed. An outermost array gives its items."""
    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)
    # An undecodable byte becomes `\xNN`, which is not JSON, so its line is reported like any other.
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    with io.TextIOWrapper(buffered, encoding, "backslashreplace") as text:
        yield from _Scanner(text).scan()


class _Scanner:
    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text
        self._buffer, self._at, self._ended = "", 0, False
        self._line, self._line_start = 1, 0

    def scan(self) -> Iterator[Record]:
        while char := self._peek():
            if char == "[":
                yield from self._array()
            else:
                yield self._record(_REST_OF_LINE)
            if self._at == len(self._buffer) - 1 and self._buffer[-1] == "\n":
                yield from self._whole_lines()

    def _whole_lines(self) -> Iterator[Record]:
        """The common case, an object a line, without the bookkeeping that other layouts need."""
        self._move_to(len(self._buffer))
        while (text := self._text.readline(_CHUNK)).endswith("}\n"):
            try:
                value, end = _decode(text)
            except (ValueError, RecursionError, _UnreadableError):
                break
            if end != len(text) - 1:
                break
            yield Record(self._line, 1, value, end)
            self._line += 1
        self._append(text)

    def _array(self) -> Iterator[Record]:
        line, column = self._line, self._column
        self._at += 1
        separated = True
        while (char := self._peek()) != "]":
            if not char:
                yield Record(line, column, fault="the array that starts here is never closed")
                return
            if char == "," and not separated:
                self._at += 1
                separated = True
                continue
            if not separated:
                yield Record(
                    self._line, self._column, fault="a comma or ']' is missing before this"
                )
                if self._line == line:
                    self._skip_line()
                if self._line == line or self._column <= column:
                    return
            record = self._record(_AFTER_ITEM)
            separated = bool(record.fault)
            if record.fault and record.line == line:  # The array went with the rest of that line.
                yield record._replace(fault=f"{record.fault}; the rest of the line is skipped")
                return
            yield record
        self._at += 1

    def _record(self, ending: re.Pattern[str]) -> Record:
        line, column = self._line, self._column
        try:
            value, end = self._value()
            if not isinstance(value, dict | list) and not ending.match(self._buffer, end):
                raise _UnreadableError("this is not JSON")
        except _UnreadableError as error:
            self._skip_record()
            return Record(line, column, fault=str(error))
        size = end - self._at
        self._move_to(end)
        return Record(line, column, value, size)

    def _value(self) -> tuple[Json, int]:
        """The value that starts here and where it ends, once enough has been read to tell."""
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
                if end - self._at > MAX_RECORD:
                    break
                if isinstance(value, dict) or self._is_settled(end, _LONGEST_TOKEN):
                    return value, end
            except json.JSONDecodeError as error:
                open_string = error.msg.startswith("Unterminated")
                if self._is_settled(
                    error.pos, len(self._buffer) if open_string else _LONGEST_TOKEN
                ):
                    raise _UnreadableError(self._explain(error)) from None
            except RecursionError:
                raise _UnreadableError("the record is nested too deeply") from None
            except ValueError:
                raise _UnreadableError("the record has a number with too many digits") from None
            pending = len(self._buffer) - self._at
            if pending > MAX_RECORD:
                break
            more = self._text.read(min(max(pending, _CHUNK), MAX_RECORD + 1 - pending))
            self._append(more + self._text.readline(_CHUNK))
        raise _UnreadableError(f"the record is over the limit of {MAX_RECORD:,} characters")

    def _is_settled(self, position: int, margin: int) -> bool:
        """Whether more text could change nothing about the token at a position."""
        far = len(self._buffer) - position > margin
        return self._ended or far or self._buffer.find("\n", position) >= 0

    def _explain(self, error: json.JSONDecodeError) -> str:
        if self._buffer.startswith("\\x", error.pos):
            return "this is not JSON: it has a bad escape, or bytes that are not UTF-8 or UTF-16"
        if error.pos == self._at:
            return "this is not JSON"
        if error.msg.startswith("Unterminated") or error.pos == len(self._buffer):
            return "the JSON breaks off"
        line = self._line + self._buffer.count("\n", self._at, error.pos)
        return f"this is not JSON: {error.msg.removesuffix(' at').lower()} on line {line}"

    def _skip_record(self) -> None:
        """Goes to the next line, or past the last line of a record that is laid out by indents."""
        column = self._column
        laid_out = bool(_LONE_BRACKET.match(self._buffer, self._at))
        self._skip_line()
        while laid_out and (char := self._peek()):
            if self._column < column or (self._column == column and char not in "}]"):
                return
            laid_out = self._column > column
            self._skip_line()

    def _skip_line(self) -> None:
        while (end := self._buffer.find("\n", self._at)) < 0:
            self._at = len(self._buffer)
            if not self._append(self._text.readline(_CHUNK)):
                return
        self._at = end

    def _peek(self) -> str:
        """Moves to the next character that is no space, and gives it. At the end, nothing."""
        while True:
            if self._at < len(self._buffer):
                space = _SPACE.match(self._buffer, self._at)
                assert space
                self._move_to(space.end())
                if self._at < len(self._buffer):
                    return self._buffer[self._at]
            if not self._append(self._text.readline(_CHUNK)):
                return ""

    @property
    def _column(self) -> int:
        return self._at - self._line_start + 1

    def _move_to(self, end: int) -> None:
        if lines := self._buffer.count("\n", self._at, end):
            self._line += lines
            self._line_start = self._buffer.rfind("\n", self._at, end) + 1
        self._at = end

    def _append(self, text: str) -> bool:
        """Drops what is behind, and adds text. No text means the end of the stream."""
        self._line_start -= self._at
        self._buffer, self._at = self._buffer[self._at :] + text, 0
        self._ended = not text
        return bool(text)
