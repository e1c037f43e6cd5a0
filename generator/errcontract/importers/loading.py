"""Reads a JSON or YAML file that someone else wrote."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from errcontract.contract import Json
from errcontract.diagnostics import Error, Report
from errcontract.spec import document, scalars

MAX_BYTES = 64 * 2**20
_LEFT_IN = {
    ("```",): "remove the Markdown fence",
    ("//", "/*", "#"): "JSON has no comments",
    ("}", "]"): "look for a comma just before that place",
}


def load(path: Path, note: Callable[[str], None] = lambda text: None) -> Json:
    """A file's data. YAML is read as in a spec, so that `no`, `010` and dates stay text."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        is_address = path.parts[:1] in (("http:",), ("https:",))
        reason = "nothing is fetched, so save it as a file" if is_address else error.strerror
        raise Error(f"cannot read {path}: {reason}") from None
    if len(data) > MAX_BYTES:
        raise Error(f"{path} is over the limit of {MAX_BYTES // 2**20} MB")
    if not data.strip():
        raise Error(f"{path} is empty")
    try:
        return from_json(data)
    except ValueError as error:
        if path.suffix.lower() == ".json":
            raise Error(f"{path} is not valid JSON: {error}{_cause(error)}") from None
    report = Report()
    root = document.parse(path, data, report).root
    for each in report.findings:
        note(f"{each.at!r}: left out the {each.message}")
    return scalars.shaped(root, None)


def _cause(error: ValueError) -> str:
    """Names what people often leave in JSON, where the parser stopped at such a thing."""
    rest = error.doc[error.pos :] if isinstance(error, json.JSONDecodeError) else ""
    return next((f"; {hint}" for start, hint in _LEFT_IN.items() if rest.startswith(start)), "")


def from_json(text: bytes | str) -> Json:
    """JSON text as data that a spec can hold. Raises ValueError if it is not JSON."""
    try:
        return _writable(json.loads(text))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def mapping(value: Json) -> dict[str, Any]:
    """A value that should be an object, or an empty one."""
    return value if isinstance(value, dict) else {}


def sequence(value: Json) -> list[Any]:
    """A value that should be an array, or an empty one."""
    return value if isinstance(value, list) else []


def text(value: Json) -> str:
    """A value that should be text, with plain line ends, or nothing."""
    lines = value.strip().splitlines() if isinstance(value, str) else []
    return "\n".join(line.rstrip() for line in lines)


def _writable(value: Json) -> Json:
    """Python's JSON also has half surrogate pairs and infinities, which YAML and JSON lack."""
    if isinstance(value, dict):
        return {_writable(key): _writable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_writable, value))
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return None if isinstance(value, float) and not math.isfinite(value) else value
