"""Classifies an HTTP response by its status, its headers and the vendor's body."""

import json
import math
import re
import time
from collections.abc import Iterator
from typing import Any

from .._base.json_values import as_text, loose, to_json
from .._base.rows import FailureKind
from .._envelope.roles import Envelope
from .._tables import failures as known
from .diagnosis import Diagnosis, envelope_of, matched

_LONGEST_WAIT_MS = 2**53 - 1
_MAX_BODY_DEPTH = 5
_END_OF_DATE = re.compile(r" \d\d:\d\d:\d\d (?:GMT|UTC|\d{4})\Z", re.ASCII)


def classify_http(
    status: int,
    headers: Any,
    body: str | None = None,
    *,
    now: float | None = None,
    tool: str | None = None,
) -> Envelope:
    """The envelope for a failed HTTP response.

    `headers` is a mapping or pairs, in any case. `now`, in epoch seconds, is used for waits given
    as a time where the response has no Date. Name the `tool` to use its own `matches`.
    """
    diagnosis = diagnose_http(status, headers, body, now)
    return envelope_of(diagnosis, matched(diagnosis.keys, tool))


def diagnose_http(status: int, headers: Any, body: Any, now: float | None = None) -> Diagnosis:
    """What a response says about its failure."""
    pairs = headers.items() if hasattr(headers, "items") else headers or ()
    fields = {as_text(to_json(k)).lower(): as_text(to_json(v)).strip() for k, v in pairs}
    text = "" if body is None else as_text(to_json(body)).strip()
    members = _members(text)
    status = int(status)
    clock = time.time() if now is None else now
    wait_ms = _wait_ms(fields, members, _date(fields.get("date", "")) or clock)
    kind = known.HTTP_STATUSES.get(str(status)) or known.HTTP_STATUSES.get(str(status // 100))
    phrased = [
        ms for phrase, ms in known.RATE_LIMIT_PHRASES.items() if phrase in text[:2000].lower()
    ]
    if status in (403, 429) and phrased and wait_ms is None:
        wait_ms = phrased[0]
    spent = any(fields.get(name) == "0" for name in known.QUOTA_HEADERS)
    if (status in (403, 413) and wait_ms is not None) or (status == 403 and spent):
        kind = "transient"
    kind = _vendor_kind(fields, members) or kind or "other"
    told = [fields[name].lower() for name in known.SHOULD_RETRY_HEADERS if name in fields]
    said = (value for name in known.VENDOR_MESSAGE_KEYS for key, value in members if key == name)
    explanation = next(said, text)
    message = f"The upstream service answered HTTP {status}"
    return Diagnosis(
        kind="transient" if told == ["true"] else kind,
        message=f"{message}: {explanation}" if explanation else message,
        detail=f"HTTP {status}",
        retryable=False if "false" in told else None,
        wait_ms=wait_ms if kind == "transient" or "retry-after" in fields else None,
        effect="unknown" if status >= 500 and status not in known.HTTP_REFUSALS else None,
        keys=(("http", str(status)),),
    )


def _members(text: str) -> list[tuple[str, str]]:
    """The named strings of a JSON or XML body, each name without its case and separators."""
    try:
        return list(_strings(json.loads(text.lstrip("\ufeff")), "", 0))
    except (ValueError, RecursionError):
        tags = re.findall(r"<(Code|Message)>([^<]*)</\1>", text[:10_000])
        return [(name.lower(), value) for name, value in tags]


def _strings(value: Any, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, list | dict) and depth < _MAX_BODY_DEPTH:
        pairs = value.items() if isinstance(value, dict) else ((name, each) for each in value)
        for key, item in pairs:
            yield from _strings(item, loose(key), depth + 1)


def _vendor_kind(fields: dict[str, str], members: list[tuple[str, str]]) -> FailureKind | None:
    codes = [value for key, value in members if key in known.VENDOR_CODE_KEYS]
    codes.append(fields.get("x-amzn-errortype", ""))
    bare = (loose(code.partition(":")[0].rpartition("#")[2]) for code in codes)
    kinds = [known.VENDOR_CODES[code] for code in bare if code in known.VENDOR_CODES]
    return min(kinds, key=lambda kind: kind == "transient", default=None)


def _wait_ms(fields: dict[str, str], members: list[tuple[str, str]], now: float) -> int | None:
    for milliseconds in _waits(fields, members, now):
        if milliseconds is not None:
            return math.ceil(round(min(max(milliseconds, 0), _LONGEST_WAIT_MS), 3))
    return None


def _waits(
    fields: dict[str, str], members: list[tuple[str, str]], now: float
) -> Iterator[float | None]:
    """Each place that may give a wait, the most exact first."""
    for name in known.MILLISECOND_HEADERS:
        yield _number(fields.get(name, ""), 1)
    after = fields.get("retry-after", "")
    repeated = [_number(each.strip(), 1000) for each in after.split(",")]
    if None not in repeated:
        yield max(each or 0 for each in repeated)
    if (moment := _date(after)) is not None:
        yield (moment - now) * 1000
    for remaining, reset in known.QUOTA_HEADERS.items():
        if fields.get(remaining) == "0" and (at := _number(fields.get(reset, ""), 1)) is not None:
            # Vendors send epoch milliseconds, epoch seconds, or seconds from now.
            yield at - now * 1000 if at > 1e12 else (at - now if at > 1e9 else at) * 1000
    for key, value in members:
        if key == "retrydelay":
            yield _number(value.removesuffix("s"), 1000)


def _number(text: str, scale: int) -> float | None:
    return float(text) * scale if re.fullmatch(r"\d+(\.\d+)?", text, re.ASCII) else None


def _date(text: str) -> float | None:
    """An HTTP date, in any of its three forms, as epoch seconds."""
    if not _END_OF_DATE.search(text):
        return None
    from email.utils import mktime_tz, parsedate_tz  # Slow to import, and often not needed.

    parsed = parsedate_tz(text)
    try:
        return mktime_tz(parsed) if parsed else None
    except (ValueError, OverflowError):
        return None
