"""Resolves the matches that give a code to other people's failures."""

import re

from errcontract.contract import Match
from errcontract.spec import syntax
from errcontract.spec.document import Document
from errcontract.spec.references import check_reference

_MATCH_FORMS = {
    "exception": (r"[^\W\d]\w*(\.[^\W\d]\w*)*", "a class's dotted name, such as httpx.ReadTimeout"),
    "http": (r"\d{3}", "a status, such as 429"),
    "sqlstate": (r"[0-9A-Z]{2}([0-9A-Z]{3})?", "five characters such as 40P01, or a class of two"),
}


def resolve_matches(
    document: Document, spec: syntax.Spec, code: str, matched: dict[Match, str]
) -> tuple[Match, ...]:
    """The matches of a code. `matched` holds those of the codes before it, and gains these."""
    resolved = []
    for index, written in enumerate(spec.errors[code].matches or ()):
        path = ("errors", code, "matches", index)
        check_reference(document, (*path, "tool"), written.tool, spec.tools)
        given = [
            Match(kind, str(value), written.tool)
            for kind in ("exception", "http", "sqlstate")
            if (value := getattr(written, kind)) is not None
        ]
        if len(given) != 1:
            message = "a match takes exactly one of 'exception', 'http' and 'sqlstate'"
            document.error("match", path, message, "write one match for each")
            continue
        match = given[0]
        form, advice = _MATCH_FORMS[match.kind]
        if not re.fullmatch(form, match.value):
            message = f"{match.value!r} is not a valid {match.kind}"
            document.error("match", (*path, match.kind), message, f"write {advice}")
        elif matched.setdefault(match, code) != code:
            document.error("match", path, f"{matched[match]!r} has the same match", "keep one")
        resolved.append(match)
    return tuple(resolved)
