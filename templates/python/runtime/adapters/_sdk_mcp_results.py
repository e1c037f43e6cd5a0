"""A failure as an MCP result, and back, whichever SDK carries it."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from .._classify.lost_answers import answer_was_lost, rpc_code
from .._envelope.repair import amended
from .._envelope.roles import FIELDS
from .._envelope.validate import validate
from .._failures.failure import ToolFailure
from .._recovery.call import Call
from .._tables.failures import RPC_CODES

_T = TypeVar("_T")


def error_result(failure: ToolFailure, output_schema: Mapping[str, Any] | None) -> dict[str, Any]:
    """The wire form. A client that checks `structuredContent` would throw at one that misfits."""
    text = str(failure)
    result = {"isError": True, "content": [{"type": "text", "text": text}]}
    envelope = json.loads(text)
    if output_schema is None or (_is_widened(output_schema) and not validate(envelope)):
        result["structuredContent"] = envelope
    return result


def _is_widened(schema: Mapping[str, Any]) -> bool:
    """Whether a schema is only a choice, with this contract's envelope as one of its branches."""
    if {"properties", "required"} & schema.keys():
        return False
    defined = {f"#/$defs/{name}": each for name, each in schema.get("$defs", {}).items()}
    choices = (each for each in schema.get("anyOf", ()) if isinstance(each, Mapping))
    branches = (defined.get(each.get("$ref", ""), each) for each in choices)
    return any(
        isinstance(each, Mapping) and each.get("properties", {}).keys() == FIELDS.keys()
        for each in branches
    )


async def request(
    tool: str, arguments: object, idempotent: bool | None, send: Callable[[], Awaitable[_T]]
) -> _T:
    """A client's call with recovery. Once an answer has been lost, the effect is unknown."""
    raised: list[Exception] = []

    async def attempt() -> _T:
        try:
            return await send()
        except Exception as error:
            raised.append(error)
            raise

    try:
        return await Call(tool, arguments, idempotent).run_async(attempt)
    except ToolFailure as failure:
        if raised and rpc_code(raised[-1]) == RPC_CODES["url_elicitation_required"]:
            raise raised[-1] from None  # A request to the user, which the caller must answer.
        if any(map(answer_was_lost, raised)):
            failure.envelope = amended(failure.envelope, effect="unknown")
        raise
