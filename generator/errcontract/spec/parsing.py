"""Tree to syntax models. A faulty part is reported and set aside, so that the rest is checked."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import ValidationError

from errcontract.diagnostics import suggest
from errcontract.spec import scalars, syntax
from errcontract.spec.document import Document, KeyPath, fatal

_STAND_INS: dict[str, Any] = {
    "format": syntax.FORMAT,
    "name": "unnamed",
    "envelope": {"fields": {}},
    "fields": {},
    "categories": {"other": {}},
    "category": "",
    "path": "generated",
}
_WANTED = {
    "bool": "true or false",
    "int": "a whole number",
    "string": "text",
    "list": "a list",
    "dict": "a mapping",
    "model": "a mapping",
    "value": "a number",
}
_HABITS = {
    "properties": "an object's own fields go under 'fields'",
    "const": "write 'enum' with one value",
    "nullable": "add null to 'type', as in [string, null]",
}
_language = cache(syntax.json_schema)


def parse_spec(document: Document) -> syntax.Spec:
    """The spec's syntax. Raises SpecError only if nothing of it can be understood."""
    quiet = False
    while True:
        try:
            return syntax.Spec.model_validate(document.root)
        except ValidationError as invalid:
            faults = invalid.errors(include_url=False)
        extensions = [fault for fault in faults if _is_extension(fault)]
        for fault in extensions:
            *section, key = fault["loc"]
            kept = document.extensions.setdefault(tuple(section), {})
            kept[str(key)] = scalars.shaped(fault["input"], None)
        harmless = extensions + [fault for fault in faults if _is_blank(fault)]
        if not quiet and not harmless:
            for fault in faults:
                _report(document, fault)
            document.broken.update(fault["loc"] for fault in faults)
            quiet = True
        for fault in harmless or faults:
            _set_aside(document.root, fault)


def check_format(document: Document) -> None:
    """Raises SpecError unless a file is a spec, or a part of one, in a format that can be read."""
    if not isinstance(document.root, dict):
        hint = "`errcontract init` writes a spec to start from"
        raise fatal("not-a-spec", document.at(()), "a spec is a mapping of sections", hint)
    written = document.root.get("format")
    version = scalars.number(written) if isinstance(written, str) else None
    if version is not None and version > syntax.FORMAT:
        message = f"format {written} is newer than this errcontract, which reads {syntax.FORMAT}"
        raise fatal("format", document.at(["format"]), message, "upgrade errcontract")


def _is_extension(fault: Mapping[str, Any]) -> bool:
    """Whether an unknown key is the user's own, in a section that keeps such keys."""
    *section, key = fault["loc"]
    if fault["type"] != "extra_forbidden" or not key.startswith("x-"):
        return False
    return "patternProperties" in _section_at(tuple(section))


def _is_blank(fault: Mapping[str, Any]) -> bool:
    """Whether a key merely has no value where a section or a description may be left out."""
    value, kind = fault["input"], fault["type"]
    if value is None and fault["loc"][-1] in ("description", "reason"):
        return bool(kind == "string_type")
    blank = value is None or (isinstance(value, str) and scalars.scalar(value, ()) is None)
    return blank and kind in ("dict_type", "model_type", "list_type")


def _set_aside(root: Any, fault: Mapping[str, Any]) -> None:
    *parents, last = fault["loc"]
    node = owner = root
    name: str | int = ""
    for step in parents:
        if isinstance(node, dict) and step not in node:
            return  # Already gone, through an alias or with a sibling in the same list.
        owner, name, node = node, step, node[step]
    if fault["type"] == "model_type":
        node[last] = {}
    elif not isinstance(node, dict):
        owner.pop(name)
    elif fault["type"] == "missing":
        node[last] = _STAND_INS[last]
    else:
        node.pop(last, None)


def _report(document: Document, fault: Mapping[str, Any]) -> None:
    path: KeyPath = fault["loc"]
    kind, limits = fault["type"], fault.get("ctx", {})
    key = next(step for step in reversed(path) if isinstance(step, str))
    error, at = document.report.error, document.at(path)
    if kind == "extra_forbidden":
        hint = _HABITS.get(key) or suggest(key, _section_at(path[:-1])["properties"])
        error("unknown-key", document.at(path, key=True), f"unknown key {key!r}", hint)
    elif kind == "missing":
        error("missing-key", at, f"{key!r} is missing", f"add the key {key!r} here")
    elif kind == "literal_error":
        word = str(fault["input"])[:80]
        hint = suggest(word, re.findall(r"'([^']*)'", limits["expected"]))
        error("bad-value", at, f"{key!r} cannot be {word!r}", hint)
    elif kind.endswith("too_short"):
        error("bad-value", at, f"{key!r} is empty", "give it at least one entry")
    elif "ge" in limits or "le" in limits:
        bound = f"at least {limits['ge']}" if "ge" in limits else f"at most {limits['le']}"
        error("bad-value", at, f"{key!r} is out of range", f"make it {bound}")
    else:
        wanted = _WANTED.get(kind.split("_")[0], "something else")
        error("bad-value", at, f"{key!r} needs {wanted}", _type_hint(key, wanted, fault["input"]))


def _type_hint(key: str, wanted: str, value: Any) -> str:
    if key == "required" and isinstance(value, list):
        return "put 'required: true' on each field instead"
    if wanted == "text" and isinstance(value, dict):
        return "quote text that starts with '{' or holds ': '"
    return f"write {wanted} here"


def _section_at(path: KeyPath) -> Any:
    """The JSON Schema of the section at a path."""
    schema = _language()

    def section(rule: Any) -> Any:
        rule = rule.get("anyOf", [rule])[0]
        return schema["$defs"][rule["$ref"].rpartition("/")[2]] if "$ref" in rule else rule

    rule = schema
    for step in path:
        inner = rule.get("properties", {}).get(step)
        rule = section(inner or rule.get("items") or rule["additionalProperties"])
    return rule
