"""What JSON-RPC and MCP put around a tool's result."""

from errcontract.contract import Json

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


def result_of(record: Json) -> Json:
    """The result within a JSON-RPC response. Any other record is itself."""
    if isinstance(record, dict) and record.get("jsonrpc") and "error" not in record:
        return record.get("result")
    return record


def claims_success(result: Json) -> bool:
    """Whether a result has content, and a flag of its own that it leaves false or absent."""
    if not isinstance(result, dict) or not result.keys() & {"content", "structuredContent"}:
        return False
    flagged = result.get("isError") is True or result.get("is_error") is True
    return not (flagged or result.get("status") == "error" or result.get("role") == "tool")
