"""What both `audit` and the proxy must know of an answer to `tools/call`."""

from errcontract.contract import Json


def is_outcome(result: Json) -> bool:
    """Whether a result says how the tool ended. A task, or a request for input, does not."""
    if not isinstance(result, dict) or result.get("resultType") not in (None, "complete"):
        return False
    return "content" in result or "task" not in result
