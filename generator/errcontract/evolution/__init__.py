"""`errcontract diff`: two contracts to findings."""

from dataclasses import replace
from pathlib import Path

from errcontract.contract import Position
from errcontract.diagnostics import Report, SpecError
from errcontract.evolution.comparison import Comparison, compare
from errcontract.evolution.git import Revision
from errcontract.evolution.rules import Change
from errcontract.spec import read_spec

__all__ = ["Comparison", "against", "between"]


def between(old: Path, new: Path) -> Comparison:
    """The changes from one spec file to another."""
    return compare(read_spec(old, Report()), read_spec(new, Report()))


def against(ref: str, spec: Path, *, allow_new: bool = False) -> Comparison:
    """The changes to a spec, and to the files that it needs, since a git revision."""

    def then(at: Position) -> Position:
        return at._replace(file=f"{ref}:{at.file}")

    new = read_spec(spec, Report())
    revision = Revision(ref, spec.parent)
    try:
        old = read_spec(spec, Report(), revision.read)
    except SpecError as error:
        findings = [replace(each, at=then(each.at)) for each in error.findings]
        if findings[0].id != "unreadable":
            raise SpecError(findings) from None
        if not allow_new:
            hint = "give --allow-new if the spec is new; if it moved, compare two files"
            raise SpecError([replace(findings[0], hint=hint)]) from None
        added = Change("spec-added", new.at, f"the spec is not in {ref}, so nothing was compared")
        return Comparison([added], None, new.version)
    comparison = compare(old, new)
    changes = [
        each if each.at.source == new.texts.get(each.at.file) else each._replace(at=then(each.at))
        for each in comparison.changes
    ]
    return comparison._replace(changes=changes)
