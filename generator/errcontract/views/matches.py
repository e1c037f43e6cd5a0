"""The spec's matches, as the runtimes' table and in words."""

from errcontract.contract import Contract, Json, Match


def table(contract: Contract) -> list[Json]:
    """The rows of `MATCHES`. Those for one tool come first, so that they win."""
    rows = [
        {"kind": match.kind, "value": match.value, "tool": match.tool, "code": error.code}
        for error in contract.errors.values()
        for match in error.matches
    ]
    return sorted(rows, key=lambda row: row["tool"] is None)


def describe(match: Match) -> str:
    """A match as a phrase, such as "http 429 in search_orders"."""
    what = f"{match.kind} {match.value}"
    return f"{what} in {match.tool}" if match.tool else what
