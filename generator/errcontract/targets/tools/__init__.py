"""The `tools` target: tool definitions for each provider, and a prompt about failures."""

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.rendering import json_text
from errcontract.targets.tools import providers, wording
from errcontract.targets.tools.definitions import definitions


def render(contract: Contract, report: Report) -> dict[str, str]:
    """One array of definitions for each provider, and `prompt.md`."""
    tools = definitions(contract, report)
    openai = providers.openai(tools, report)
    arrays = {
        "anthropic": providers.anthropic(tools, report),
        "openai-responses": [{"type": "function", **each} for each in openai],
        "openai-chat": [{"type": "function", "function": each} for each in openai],
        "gemini": providers.gemini(tools, report),
        "bedrock": providers.bedrock(tools, report),
        "mcp": providers.mcp(tools, report),
    }
    files = {f"{name}.json": json_text(array) for name, array in arrays.items()}
    return {**files, "prompt.md": wording.prompt(contract)}
