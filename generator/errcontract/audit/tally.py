"""The counts that end an audit."""

import re
from collections import Counter
from collections.abc import Iterator

from errcontract.audit.checks import RULES, RecordReport
from errcontract.contract import Contract, Json

_MAX_OUTSIDE_CODES = 1000
_LOOKS_LIKE_CODE = re.compile(r"[\w.:/-]{1,64}")
_OTHER_CODES = "(other codes)"
_NO_CATEGORY = "(no category)"


class Tally:
    """Counts in bounded memory: only so many codes outside the catalog get a line of their own."""

    def __init__(self, contract: Contract) -> None:
        self._catalog = contract.errors
        self.records = 0
        self.kinds = Counter(dict.fromkeys(("ok", "empty", "error", "skipped", "unreadable"), 0))
        self.rules: Counter[str] = Counter()
        self._categories: Counter[str] = Counter()
        self._codes: Counter[str] = Counter()

    def add(self, report: RecordReport) -> None:
        """Counts a record."""
        self.records += 1
        self.kinds[report.kind] += 1
        if report.kind == "error":
            self._categories[report.category or _NO_CATEGORY] += 1
        if (code := report.code) is not None:
            if code not in self._codes and code not in self._catalog:
                full = len(self._codes) >= len(self._catalog) + _MAX_OUTSIDE_CODES
                code = _OTHER_CODES if full or not _LOOKS_LIKE_CODE.fullmatch(code) else code
            self._codes[code] += 1

    def found(self, severity: str) -> int:
        """How many findings have a severity."""
        return sum(count for rule, count in self.rules.items() if RULES[rule][0] == severity)

    def as_json(self) -> dict[str, Json]:
        """The counts as plain data, the commonest first."""
        return {
            "records": self.records,
            "kinds": dict(self.kinds),
            "errors": self.found("error"),
            "warnings": self.found("warning"),
            "by_category": dict(self._categories.most_common()),
            "by_code": dict(self._codes.most_common()),
            "by_rule": dict(self.rules.most_common()),
        }

    def lines(self) -> Iterator[str]:
        """The counts as text."""
        data = self.as_json()
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.kinds.items() if count)
        yield f"Records: {self.records:,} ({kinds})" if kinds else "Records: 0"
        for title in ("category", "code", "rule"):
            if counts := data[f"by_{title}"]:
                yield f"By {title}:"
                yield from (f"{count:>10,}  {name}" for name, count in counts.items())
        yield f"Errors: {data['errors']:,}. Warnings: {data['warnings']:,}."
