"""Imports an OpenAPI 2.0, 3.0 or 3.1 document: operations become tools, and errors codes."""

import re
from collections.abc import Iterator
from pathlib import Path

from errcontract.contract import Json
from errcontract.diagnostics import Error
from errcontract.importers import loading, references
from errcontract.importers.draft import Draft
from errcontract.importers.openapi import catalog, sightings
from errcontract.importers.openapi.operation import Operation
from errcontract.importers.openapi.payloads import Payloads
from errcontract.importers.references import Node, UnusableError
from errcontract.knowledge.openapi import IDEMPOTENT_METHODS

__all__ = ["add_file"]


def add_file(draft: Draft, path: Path) -> None:
    """Adds a document's operations and their codes."""
    root = references.file_root(path, draft.note)
    _check_version(root, path)
    payloads = Payloads(root, draft.note)
    tools: list[tuple[str, dict[str, Json], list[sightings.Sighting]]] = []
    for operation in _operations(root, draft):
        try:
            tool = _tool(operation, payloads)
        except UnusableError as error:
            draft.note(f"skipped {operation}: {error}")
        else:
            seen = list(sightings.of(operation, draft.note))
            tools.append((_name(operation, draft), tool, seen))
    codes = catalog.add_codes(draft, [each for _, _, seen in tools for each in seen])
    for name, tool, seen in tools:
        raised = (each.code for each in seen if each.may_have(codes[each.code]))
        draft.add_tool(name, tool | {"errors": sorted(set(raised))}, called_so=False)
    used = [tool.get(part) for tool in draft.tools.values() for part in ("input", "output")]
    draft.schemas = payloads.shared_schemas(used)
    if draft.tools:
        draft.note("'idempotent' follows from each method; check that the API keeps to it")
    if root.get("webhooks").value:
        draft.note("left out the webhooks, as the API calls those itself")


def _check_version(root: Node, path: Path) -> None:
    version = root.get("openapi").value or root.get("swagger").value
    if version is None:
        raise Error(f"{path} is not an OpenAPI document: it has no key 'openapi' or 'swagger'")
    if not re.match(r"[23](\.|$)", str(version)):
        raise Error(f"{path} is OpenAPI {version}; versions 2.0, 3.0 and 3.1 can be imported")


def _operations(root: Node, draft: Draft) -> Iterator[Operation]:
    for path, written in root.get("paths").members():
        if path.startswith("x-"):
            continue
        try:
            item = written.followed()
            for method, operation in item.members():
                if method.lower() in IDEMPOTENT_METHODS:
                    yield Operation(method.lower(), path, item, operation.followed())
        except UnusableError as error:
            draft.note(f"skipped {path}: {error}")


def _tool(operation: Operation, payloads: Payloads) -> dict[str, Json]:
    node = operation.node
    if not isinstance(node.value, dict):
        raise UnusableError("it is not an object")
    schema, key = payloads.input(operation)
    idempotent = IDEMPOTENT_METHODS[operation.method]
    summary, description = (loading.text(node.get(k).value) for k in ("summary", "description"))
    paragraphs = [
        "Deprecated." if node.get("deprecated").value is True else "",
        "" if description.lower().startswith(summary.lower().rstrip(".")) else summary,
        description,
    ]
    return {
        "description": "\n\n".join(filter(None, paragraphs)),
        "x-http": {"method": operation.method.upper(), "path": operation.path},
        "idempotent": idempotent,
        "idempotency_key": None if idempotent else key,
        "errors": [],
        "input": schema,
        "output": payloads.output(operation),
    }


def _name(operation: Operation, draft: Draft) -> str:
    given = loading.text(operation.node.get("operationId").value)
    if re.search("[A-Za-z0-9]", given):
        return given.replace("/", "_")
    draft.note("an operation with no operationId in ASCII is named after its method and path")
    return re.sub(r"[^A-Za-z0-9]+", "_", f"{operation.method} {operation.path}").rstrip("_")
