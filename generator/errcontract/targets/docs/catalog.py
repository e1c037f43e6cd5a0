"""The section on the catalog of errors."""

from collections.abc import Iterator

from errcontract.contract import Contract, Error, Match
from errcontract.targets.docs import snippets
from errcontract.targets.docs.blocks import (
    Block,
    Catalog,
    Code,
    Entry,
    Examples,
    Facts,
    Line,
    Paragraph,
    Span,
    joined,
    link,
)
from errcontract.targets.docs.fields import field_table, json_listing
from errcontract.views import matches
from errcontract.views.decisions import Decisions
from errcontract.views.samples import Samples

_MATCH_KINDS = {
    "exception": "the exception ",
    "http": "HTTP ",
    "sqlstate": "SQLSTATE ",
    "text": "the text ",
}


def catalog(contract: Contract, samples: Samples, decide: Decisions) -> Iterator[Block]:
    """An entry for each code."""
    listed_by: dict[str, list[str]] = {code: [] for code in contract.errors}
    for tool in contract.tools.values():
        for code in tool.errors:
            listed_by[code].append(tool.name)
    entries = []
    for code, error in contract.errors.items():
        about = joined(["Deprecated." * error.deprecated, error.description], " ")
        content: list[Block] = [Paragraph(about)] if about else []
        content.append(_facts(error, _decision(decide, code, listed_by[code])))
        if error.details.fields:
            content.append(field_table(error.details, "Detail"))
        if sample := samples.code(code):
            raising = snippets.raising(snippets.of_code(contract, error, sample))
            content.append(
                Examples("Example, and how to raise it", [json_listing(sample), *raising])
            )
        entries.append(Entry(code, error.category, content))
    yield Catalog(entries)


def _decision(decide: Decisions, code: str, tools: list[str]) -> Line:
    spans: list[Span] = []
    for tool in tools:
        spans += [Code(decide.for_code(tool, code).action), " for ", link("tool", tool), "; "]
    return [
        *spans,
        Code(decide.for_code(None, code).action),
        " for an undeclared tool" * bool(tools),
    ]


def _facts(error: Error, decision: Line) -> Facts:
    rows: list[tuple[str, Line]] = [
        ("Category", Code(error.category)),
        ("Decision", decision),
        ("Retryable", "yes" if error.retryable else "no"),
        ("Effect", Code(error.effect) if error.effect else ""),
        ("Message", Code(error.message)),
        ("Alternatives", "; ".join(error.alternatives)),
        ("Matches", joined(map(_match, error.matches))),
    ]
    return Facts([row for row in rows if row[1]])


def _match(match: Match) -> Line:
    spans: list[Span] = [_MATCH_KINDS[match.kind], Code(match.value)]
    for name, value in matches.conditions(match):
        spans += [" with ", Code(name), " ", Code(value)]
    if match.unflagged:
        spans.append(", flagged or not,")
    if match.tool:
        spans += [
            " in ",
            Code(match.tool) if match.tool.endswith("*") else link("tool", match.tool),
        ]
    return spans
