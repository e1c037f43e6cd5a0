"""Tells a tool's result from the other messages of an MCP session."""

from errcontract.contract import Json
from errcontract.mcp_results import is_outcome

_MAX_PENDING = 10_000


class Session:
    """Remembers the requests that are not tool calls, so that their answers are passed over."""

    def __init__(self) -> None:
        self._pending: dict[int, None] = {}

    def is_result(self, record: Json) -> bool:
        """Whether a record is to be judged."""
        if not isinstance(record, dict) or "jsonrpc" not in record:
            return True
        if not self._pending and "method" not in record:
            return True
        key = hash(repr(record.get("id")))
        answers_other = key in self._pending
        self._pending.pop(key, None)
        if "method" in record:
            if "id" in record and record["method"] != "tools/call":
                self._pending[key] = None
                if len(self._pending) > _MAX_PENDING:
                    del self._pending[next(iter(self._pending))]
            return False
        # Both ends number their requests, so an id may be another's. Content settles it.
        result = record.get("result")
        has_content = isinstance(result, dict) and isinstance(result.get("content"), list)
        return has_content or not answers_other


def has_no_outcome(record: Json) -> bool:
    """Whether a record is a JSON-RPC response that holds a task, or a request for input."""
    if not isinstance(record, dict) or "jsonrpc" not in record:
        return False
    return isinstance(record.get("result"), dict) and not is_outcome(record["result"])
