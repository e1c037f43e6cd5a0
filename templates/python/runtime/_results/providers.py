"""Envelopes to and from the shapes that model providers use."""

import json
from collections.abc import Mapping
from typing import Any, Literal, get_args

from .._base.parse import json_or_text
from .._base.rows import Rule
from .._envelope.repair import repair
from .._envelope.roles import FIELDS, Envelope, wire
from .._tables.contract import REPORT_ARGUMENTS
from .dumps import dumps
from .read import read

Provider = Literal["anthropic", "openai-responses", "openai-chat", "gemini", "bedrock", "mcp"]


def from_report(arguments: Mapping[str, Any] | str) -> Envelope:
    """The envelope from the arguments of a `report_error` call, as a mapping or as JSON text."""
    given = json_or_text(arguments) if isinstance(arguments, str) else arguments
    if not isinstance(given, Mapping):
        return read({"error": given}).error or repair({}).envelope
    payload = {}
    for name, value in given.items():
        argument = REPORT_ARGUMENTS.get(name, {"field": name, "encoded": False})
        if value is None:
            continue
        if argument["encoded"] and isinstance(value, str):
            payload[argument["field"]] = json_or_text(value)
        else:
            payload[argument["field"]] = _plain(value, FIELDS.get(argument["field"], {}))
    return repair(payload | wire(flag=True)).envelope


def tool_result(
    envelope: object, provider: Provider, call_id: str, *, name: str | None = None
) -> dict[str, Any]:
    """A provider's block for a failed tool call. Gemini also wants the function's `name`."""
    text = dumps(envelope)
    match provider:
        case "anthropic":
            return {
                "type": "tool_result",
                "tool_use_id": call_id,
                "is_error": True,
                "content": text,
            }
        case "openai-responses":
            return {"type": "function_call_output", "call_id": call_id, "output": text}
        case "openai-chat":
            return {"role": "tool", "tool_call_id": call_id, "content": text}
        case "gemini":
            response = {"error": json.loads(text)}
            return {
                "function_response": {"id": call_id, "name": name or call_id, "response": response}
            }
        case "bedrock":
            return {
                "toolResult": {"toolUseId": call_id, "status": "error", "content": [{"text": text}]}
            }
        case "mcp":
            return {
                "resultType": "complete",
                "isError": True,
                "content": [{"type": "text", "text": text}],
            }
    raise ValueError(f"no provider is named {provider!r}; choose from {get_args(Provider)}")


def _plain(value: Any, rule: Rule) -> Any:
    """A value without the nulls that strict dialects send for absent fields."""
    if isinstance(value, list) and "items" in rule:
        return [_plain(item, rule["items"]) for item in value]
    if not isinstance(value, Mapping) or "properties" not in rule:
        return value
    inner = rule["properties"]
    absent = [
        k for k in inner if value.get(k) is None and "null" not in inner[k].get("type", "null")
    ]
    return {
        key: _plain(item, inner.get(key, {})) for key, item in value.items() if key not in absent
    }
