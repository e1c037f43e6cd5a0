"""The adapter targets. Each is plain source, copied into the runtime's `adapters` package."""

from collections.abc import Callable

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.rendering import sources


def _adapter(module: str) -> Callable[[Contract, Report], dict[str, str]]:
    """Copies `adapters/MODULE.py`, and its private parts `adapters/_MODULE_*.py`."""

    def render(contract: Contract, report: Report) -> dict[str, str]:
        files = sources("python/runtime", f"adapters/{module}.py", f"adapters/_{module}_*.py")
        return {f"{contract.name}/{name}": python.HEADER + text for name, text in files.items()}

    return render


mcp = _adapter("mcp")
fastmcp = _adapter("fastmcp")
claude = _adapter("claude")
langchain = _adapter("langchain")
pydantic_ai = _adapter("pydantic_ai")
openai_agents = _adapter("openai_agents")
redis = _adapter("redis")
fastapi = _adapter("fastapi")
otel = _adapter("otel")
