"""Prints findings as they are found, with a line of progress where there is a terminal."""

import json
import time
from typing import TextIO

from errcontract.audit.checks import RULES
from errcontract.audit.tally import Tally
from errcontract.contract import Position
from errcontract.diagnostics import Finding, printable

_SECONDS_BETWEEN_UPDATES = 0.2


class Printer:
    """Writes `text`, `json` or `github` piece by piece, and keeps no finding."""

    def __init__(self, form: str, tally: Tally, out: TextIO, status: TextIO) -> None:
        self._form, self._tally, self._out = form, tally, out
        self._status = status if status.isatty() else None
        self._shown, self._due = "", 0.0
        if form == "json":
            out.write('{"findings": [')

    def finding(self, rule: str, at: Position, message: str) -> None:
        """Counts and prints a finding. In text, a rule's hint comes only the first time."""
        severity, hint = RULES[rule]
        rules = self._tally.rules
        if self._form == "json":
            data = json.dumps(Finding(rule, severity, message, at, hint).as_json())
            text = f",\n  {data}" if rules else f"\n  {data}"
        elif self._form == "github":
            text = f"{Finding(rule, severity, message, at, hint).as_github()}\n"
        else:
            text = f"{Finding(rule, severity, message, at, '' if rule in rules else hint)}\n"
        rules[rule] += 1
        self._clear()
        self._out.write(text)

    def progress(self) -> None:
        """Shows how far the audit has come, a few times a second."""
        if self._status and (now := time.monotonic()) >= self._due:
            self._due = now + _SECONDS_BETWEEN_UPDATES
            self._out.flush()
            self._shown = f"Records so far: {self._tally.records:,}"
            print(f"\r{self._shown}", end="", file=self._status, flush=True)

    def finish(self) -> None:
        """Prints the counts."""
        self._clear()
        if self._form == "json":
            self._out.write(f'\n], "summary": {json.dumps(self._tally.as_json(), indent=2)}}}\n')
        else:
            self._out.writelines(f"{printable(line)}\n" for line in self._tally.lines())
        self._out.flush()

    def _clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=self._status, flush=True)
            self._shown = ""
