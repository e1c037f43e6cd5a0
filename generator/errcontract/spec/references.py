"""Checks that a name in the spec is one that the spec declares."""

from collections.abc import Mapping

from errcontract.diagnostics import Suggester
from errcontract.spec.document import Document, KeyPath

_KINDS = {"errors": "code", "check_with": "tool"}


def check_reference(
    document: Document, path: KeyPath, name: str | None, declared: Mapping[str, object]
) -> None:
    """Reports a tool, category or code that the spec does not declare."""
    if name is None or name in declared or any(len(each) == 1 for each in document.broken):
        return
    kind = _KINDS[str(path[-2])] if isinstance(path[-1], int) else str(path[-1])
    if kind not in document.suggesters:
        document.suggesters[kind] = Suggester(declared)
    hint = document.suggesters[kind].hint(name)
    document.error("unknown-name", path, f"no {kind} is named {name!r}", hint)
