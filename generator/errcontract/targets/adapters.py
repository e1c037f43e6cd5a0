"""The adapter targets. Each is plain source, copied into the runtime's `adapters` package."""

from collections.abc import Callable

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.rendering import sources


def _copy_of(folder: str) -> Callable[[Contract, Report], dict[str, str]]:
    def render(contract: Contract, report: Report) -> dict[str, str]:
        return {
            f"{contract.name}/adapters/{name}": python.HEADER + text
            for name, text in sources(folder, ".py").items()
        }

    return render


mcp = _copy_of("mcp")
fastmcp = _copy_of("fastmcp")
claude = _copy_of("claude")
langchain = _copy_of("langchain")
pydantic_ai = _copy_of("pydantic-ai")
openai_agents = _copy_of("openai-agents")
