"""`errcontract audit`: a contract and recorded tool results to findings."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from errcontract import api
from errcontract.audit.checks import Checker, RecordReport
from errcontract.audit.printing import Printer
from errcontract.audit.protocol import Session
from errcontract.audit.records import Record, read_records
from errcontract.audit.tally import Tally
from errcontract.contract import Position
from errcontract.diagnostics import Report
from errcontract.spec import read_spec

__all__ = ["audit"]

_SKIPPED = RecordReport("skipped")


def audit(files: Iterable[str], spec: Path, form: str) -> int:
    """Prints the findings on some files, where `-` is standard input, and gives the exit code."""
    contract = read_spec(spec, Report())
    tally = Tally(contract)
    with api.running(contract) as runtime:
        checker = Checker(contract, runtime)
        printer = Printer(form, tally, sys.stdout, sys.stderr)
        for file in dict.fromkeys(files):
            name, session, before = "<stdin>" if file == "-" else file, Session(), tally.records
            failures: list[OSError] = []
            for record in _read(file, failures):
                report = _judge(record, session, checker)
                tally.add(report)
                for rule, message in report.faults:
                    printer.finding(rule, Position(name, record.line, record.column), message)
                printer.progress()
            if failures:
                reason = failures[0].strerror or failures[0]
                printer.finding("unreadable-file", Position(name), f"cannot read it: {reason}")
            elif tally.records == before:
                printer.finding("no-records", Position(name), "there is no record here")
        printer.finish()
    return 2 if "unreadable-file" in tally.rules else int(tally.found("error") > 0)


def _read(file: str, failures: list[OSError]) -> Iterator[Record]:
    """A file's records. A failure to read is noted, and is not confused with one to print."""
    try:
        if file == "-" and sys.stdin is None:
            raise OSError("standard input is closed")
        with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
            yield from read_records(stream)
    except OSError as error:
        failures.append(error)


def _judge(record: Record, session: Session, checker: Checker) -> RecordReport:
    fault = record.fault
    if not fault:
        try:
            is_result = session.is_result(record.value)
            return checker.judge(record.value, record.size) if is_result else _SKIPPED
        except RecursionError:
            fault = "the record is nested too deeply"
    return RecordReport("unreadable", [("bad-record", fault)])
