"""The `testing` target: sample failures and their injection, copied into the runtime's package."""

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.languages import python
from errcontract.rendering import sources


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The module `testing`."""
    files = sources("python/runtime", "testing.py")
    return {f"{contract.name}/{name}": python.HEADER + text for name, text in files.items()}
