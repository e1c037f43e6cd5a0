"""Reads a spec: YAML with positions, then syntax models, then the contract."""

from pathlib import Path

from errcontract.contract import Contract, Position
from errcontract.diagnostics import Report
from errcontract.spec.bases import with_bases
from errcontract.spec.document import Reader, fatal, read_file
from errcontract.spec.parsing import parse_spec
from errcontract.spec.resolve import resolve

__all__ = ["read_spec"]


def read_spec(path: Path, report: Report, read: Reader = read_file) -> Contract:
    """The contract of a spec. Warnings go to `report`; faults raise one SpecError.

    `read` gives the bytes of the spec and of each file that it needs, or raises OSError.
    """
    try:
        data = read(path)
    except OSError as error:
        message = f"cannot read the spec: {error.strerror or error}"
        hint = "name a spec file, or run `errcontract init` to write one"
        raise fatal("unreadable", Position(str(path)), message, hint) from None
    document = with_bases(path, data, report, read)
    contract = resolve(document, parse_spec(document), read)
    report.raise_faults()
    return contract
