"""The `contract` target: the resolved contract as JSON, for other generators, and its schema."""

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.rendering import json_text, sources
from errcontract.views.contract_json import contract_json


def render(contract: Contract, report: Report) -> dict[str, str]:
    """The two files."""
    return {"contract.json": json_text(contract_json(contract)), **sources("contract", "*.json")}
