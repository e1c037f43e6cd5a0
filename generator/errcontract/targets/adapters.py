"""The adapter targets. Each is plain source, copied into the runtime's `adapters` package."""

from collections.abc import Callable

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.knowledge.openapi import IDEMPOTENCY_HEADERS, IDEMPOTENT_METHODS
from errcontract.languages import python
from errcontract.rendering import sources
from errcontract.views.problems import Problems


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
otel = _adapter("otel")


def fastapi(contract: Contract, report: Report) -> dict[str, str]:
    """The adapter, and the tables from which it describes its responses."""
    problems, path = Problems(contract), "adapters/_fastapi_tables.py"
    validation = contract.categories[contract.category_of_kind["validation"]]
    bad_request = problems.of_category(validation)
    if bad_request["status"] >= 500:  # No category covers bad input, and yet the client erred.
        bad_request = problems.of_category(validation, status=422)
    tables = {
        "IDEMPOTENT_METHODS": [name.upper() for name, safe in IDEMPOTENT_METHODS.items() if safe],
        "IDEMPOTENCY_HEADERS": IDEMPOTENCY_HEADERS,
        "PROBLEM": problems.schema(),
        "BAD_REQUEST": bad_request,
        "VARIANTS": {code: problems.of_code(error) for code, error in contract.errors.items()},
    }
    (stub,) = sources("python/runtime", f"{path}i").values()
    filled = {f"{contract.name}/{path}": python.HEADER + python.filled(stub, tables)}
    return _adapter("fastapi")(contract, report) | filled
