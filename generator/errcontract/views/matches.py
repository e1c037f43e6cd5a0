"""The spec's matches, as the runtimes' table and in words."""

import json
from collections.abc import Callable

from errcontract.contract import Contract, Json, Match
from errcontract.pattern_steps import steps_of


def table(contract: Contract, pattern: Callable[[str], str]) -> list[Json]:
    """The rows of `MATCHES`. `pattern` puts an ECMA-262 pattern into the runtime's language."""
    return [
        _row(match, error.code, pattern)
        for error in contract.errors.values()
        for match in error.matches
    ]


def describe(match: Match) -> str:
    """A match as a phrase, such as "http 429 in search_orders"."""
    what = f"{match.kind} {match.value}"
    if others := conditions(match):
        what += " with " + " and ".join(f"{name} {value}" for name, value in others)
    if match.unflagged:
        what += ", flagged or not,"
    return f"{what} in {match.tool}" if match.tool else what


def conditions(match: Match) -> list[tuple[str, str]]:
    """What must hold beside a match's kind and value: each a name, and a value as text."""
    text = [("text", match.text)] if match.text is not None and match.kind != "text" else []
    return text + [(pointer, json.dumps(v, ensure_ascii=False)) for pointer, v in match.body]


def _row(match: Match, code: str, pattern: Callable[[str], str]) -> dict[str, Json]:
    row: dict[str, Json] = {
        "kind": match.kind,
        "value": match.value,
        "tool": match.tool,
        "code": code,
    }
    if match.text is not None:
        steps = steps_of(match.text)
        row["text"] = [{"source": pattern(s.source), "following": s.following} for s in steps]
    if match.body:
        row["body"] = dict(match.body)
    if match.unflagged:
        row["unflagged"] = True
    if match.keep_message:
        row["keep_message"] = True
    return row
