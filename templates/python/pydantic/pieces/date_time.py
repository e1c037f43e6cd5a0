"""The format `date-time`."""

import re
from datetime import UTC, datetime
from typing import Any

import pydantic


def _date_time(text: str) -> str:
    """Takes RFC 3339, where a leap second can only end a day in UTC."""
    found = re.fullmatch(
        r"(?ai)(\d{4})(-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:)([0-5]\d|60)(?:\.\d+)?(Z|[+-]\d\d:[0-5]\d)",
        text,
    )
    if found:
        year = 2000 + int(found[1]) % 400  # The same calendar, within the range of `datetime`.
        minute = datetime.fromisoformat(f"{year}{found[2]}00{found[4].upper()}").astimezone(UTC)
        if found[3] != "60" or (minute.hour, minute.minute) == (23, 59):
            return text
    raise ValueError("must be an RFC 3339 date-time")


class _DateTime(pydantic.AfterValidator):
    def __init__(self) -> None:
        super().__init__(_date_time)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | {"format": "date-time"}
