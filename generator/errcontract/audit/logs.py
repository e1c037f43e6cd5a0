"""Finds a tool's result inside a logger's record, such as `{"tool": ..., "response": ...}`."""

import re
from collections.abc import Callable

from errcontract.contract import Json

_RESULT_KEY = re.compile(r"(?i)(response|result|output|reply|answer)$")
_TOOL_KEYS = ("tool", "tool_name", "toolName", "name")


def result_and_tool(record: Json, is_recognised: Callable[[Json], bool]) -> tuple[Json, str | None]:
    """The result that a record logs, and its tool if that is named. Any other record is itself."""
    if not isinstance(record, dict) or "jsonrpc" in record:
        return record, None
    members = [
        value
        for key, value in record.items()
        if _RESULT_KEY.search(key) or (isinstance(value, dict) and "jsonrpc" in value)
    ]
    if not members or is_recognised(record):
        return record, None
    tool = next((record[key] for key in _TOOL_KEYS if isinstance(record.get(key), str)), None)
    for value in members:
        if is_recognised(value):
            return value, tool
    return (members[0], tool) if tool else (record, None)
