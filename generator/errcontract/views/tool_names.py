"""The names that providers give a tool. The definitions and the runtimes both go by these."""

import re

from errcontract.contract import Contract
from errcontract.knowledge.providers import ANTHROPIC, BEDROCK, GEMINI, OPENAI, Provider

RENAMING = (ANTHROPIC, BEDROCK, GEMINI, OPENAI)
"""The providers whose definitions may have another name. In MCP, the name is the server's own."""
_MAX_LENGTH = 64


def provider_name(name: str, provider: Provider) -> str:
    """A tool's name as a model provider takes it."""
    short = re.sub(r"[./]", "_", name)[:_MAX_LENGTH]
    return short if re.fullmatch(provider.tool_name, short) else f"_{short}"[:_MAX_LENGTH]


def spellings(contract: Contract) -> dict[str, str]:
    """The declared tool for every name that a file of definitions gives one, its own included."""
    given = {provider_name(name, each): name for name in contract.tools for each in RENAMING}
    return given | {name: name for name in contract.tools}
