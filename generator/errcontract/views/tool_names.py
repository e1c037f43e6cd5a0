"""The names that providers give a tool. The definitions and the runtimes both go by these."""

import re

from errcontract.contract import Contract

_MAX_LENGTH = 64


def provider_name(name: str) -> str:
    """A tool's name as model providers take it, which is narrower than in MCP."""
    return re.sub(r"[./]", "_", name)[:_MAX_LENGTH]


def spellings(contract: Contract) -> dict[str, str]:
    """The declared tool for every name that a file of definitions gives one, its own included."""
    given = {provider_name(name): name for name in contract.tools}
    return given | {name: name for name in contract.tools}
