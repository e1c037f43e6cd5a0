"""Resolves the matches that give a code to other people's failures."""

import re
from dataclasses import replace

from errcontract.contract import Json, Match
from errcontract.pattern_steps import steps_of
from errcontract.patterns import PatternError
from errcontract.spec import scalars, syntax
from errcontract.spec.document import Document, KeyPath
from errcontract.spec.references import check_reference

_FORMS = {
    "exception": (r"[^\W\d]\w*(\.[^\W\d]\w*)*", "a class's dotted name, such as httpx.ReadTimeout"),
    "http": (r"\d{3}", "a status, such as 429"),
    "sqlstate": (r"[0-9A-Z]{2}([0-9A-Z]{3})?", "five characters such as 40P01, or a class of two"),
}
_POINTER = r"(/([^/~]|~[01])*)+"


def resolve_matches(
    document: Document, spec: syntax.Spec, code: str, matched: dict[Match, str]
) -> tuple[Match, ...]:
    """The matches of a code. `matched` holds those of the codes before it, and gains these."""
    resolved = []
    for index, written in enumerate(spec.errors[code].matches or ()):
        path = ("errors", code, "matches", index)
        _check_tool(document, (*path, "tool"), written, spec)
        _check_unflagged(document, (*path, "unflagged"), written, spec)
        match = _match(document, path, written)
        if match is None:
            continue
        earlier = matched.setdefault(replace(match, keep_message=False), code)
        if earlier != code:
            document.error("match", path, f"{earlier!r} has the same match", "keep one")
        resolved.append(match)
    return tuple(resolved)


def _match(document: Document, path: KeyPath, written: syntax.Match) -> Match | None:
    """A match, or None if its faults leave nothing to match."""
    given = [
        Match(kind, str(value), written.tool)
        for kind in ("exception", "http", "sqlstate")
        if (value := getattr(written, kind)) is not None
    ]
    if len(given) > 1:
        message = "a match takes exactly one of 'exception', 'http' and 'sqlstate', or just 'text'"
        document.error("match", path, message, "write one match for each")
        return None
    if written.body is not None and written.http is None:
        message = "'body' is looked for in a response, so it needs 'http'"
        document.error("match", (*path, "body"), message, "add the status, as in 'http: 422'")
        return None
    if not given and written.text is None:
        message = "a match needs 'exception', 'http', 'sqlstate' or 'text'"
        document.error("match", path, message, "add one of them")
        return None
    if written.text is not None and not _is_pattern(document, (*path, "text"), written.text):
        return None
    match = given[0] if given else Match("text", str(written.text), written.tool)
    if given and not re.fullmatch(_FORMS[match.kind][0], match.value):
        message = f"{match.value!r} is not a valid {match.kind}"
        document.error("match", (*path, match.kind), message, f"write {_FORMS[match.kind][1]}")
    return replace(
        match,
        text=written.text,
        body=_body(document, (*path, "body"), written.body or {}),
        unflagged=written.unflagged,
        keep_message=written.keep_message,
    )


def _is_pattern(document: Document, path: KeyPath, pattern: str) -> bool:
    try:
        steps_of(pattern)
    except PatternError as error:
        hint = "use the ECMA-262 syntax that means the same in every target"
        document.error("pattern", path, f"bad pattern: {error}", hint)
        return False
    return True


def _body(
    document: Document, path: KeyPath, written: dict[str, Json]
) -> tuple[tuple[str, Json], ...]:
    conditions = []
    for pointer, value in sorted(written.items()):
        if not re.fullmatch(_POINTER, pointer):
            hint = "start it with '/', as in /error/code; within a name, '~' is ~0 and '/' is ~1"
            document.error("match", (*path, pointer), f"{pointer!r} is no JSON pointer", hint)
        elif isinstance(value, dict | list):
            message = "this must be one text, number, boolean or null"
            document.error("match", (*path, pointer), message, "write one match for each value")
        else:
            conditions.append((str(pointer), scalars.scalar(value, ())))
    return tuple(conditions)


def _check_tool(
    document: Document, path: KeyPath, written: syntax.Match, spec: syntax.Spec
) -> None:
    """A name that ends in `*` also stands for tools that the spec does not declare."""
    name = written.tool or ""
    if "*" in name[:-1]:
        document.error("match", path, "'*' may stand only at the end of a name", "as in git_*")
    elif not name.endswith("*"):
        check_reference(document, path, written.tool, spec.tools)


def _check_unflagged(
    document: Document, path: KeyPath, written: syntax.Match, spec: syntax.Spec
) -> None:
    if not written.unflagged:
        return
    tool = spec.tools.get(written.tool or "")
    if written.text is None or written.tool is None:
        message = "'unflagged' turns results into failures, so it needs both 'text' and 'tool'"
        document.error("match", path, message, "add what is missing; the tool '*' is any tool")
    elif (written.exception, written.http, written.sqlstate) != (None, None, None):
        message = "an unflagged result has no exception, status or SQLSTATE"
        document.error("match", path, message, "keep only 'text' and 'tool' beside it")
    elif tool is not None and tool.opaque:
        message = f"{written.tool!r} is opaque, so its unflagged results are always data"
        document.warning("match", path, message, "remove 'unflagged' here, or 'opaque' there")
