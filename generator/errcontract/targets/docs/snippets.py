"""How to raise and handle a failure in Python and in TypeScript."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from errcontract import names
from errcontract.contract import Contract, Error, Json
from errcontract.languages import python
from errcontract.rendering import render
from errcontract.targets.docs.blocks import Block, Heading, Listing, Paragraph, prose
from errcontract.views.samples import Samples

_encode = json.JSONEncoder(ensure_ascii=False).encode


class Call(NamedTuple):
    """An exception's type, its message if it needs one, and its keywords by symbol."""

    type_name: str
    message: str | None
    keywords: dict[str, Json]


def of_code(contract: Contract, error: Error, sample: dict[str, Json]) -> Call:
    """The call that builds a sample of a code."""
    details = sample.get(contract.wire_name("details") or "", {})
    own = {each.symbol: details[each.name] for each in error.details.fields if each.required}
    return Call(error.type_name, None, _always_needed(contract, sample) | own)


def raising(call: Call) -> tuple[Listing, Listing]:
    """The statements that raise a failure."""
    return Listing("python", _python(call)), Listing("typescript", _typescript(call))


def usage(contract: Contract, samples: Samples) -> Iterator[Block]:
    """A whole program in each language: a tool that fails, and a caller that decides."""
    tool, call = _chosen(contract, samples)
    yield Paragraph(
        prose(
            "A tool raises a failure. `recover` retries it where that is safe, and raises "
            "`ToolFailure` when it gives up. `decide` tells the caller what to do next. For a "
            "result from the wire, `read` tells a failure, an empty result and data apart."
        )
    )
    common = {"package": contract.name, "tool": _encode(tool)}
    yield Heading("Python")
    failure = python.class_name(call.type_name)
    text = render("docs/usage.py.jinja", **common, failure=failure, statement=_python(call))
    yield Listing("python", text.rstrip())
    yield Heading("TypeScript")
    text = render(
        "docs/usage.ts.jinja", **common, failure=call.type_name, statement=_typescript(call)
    )
    yield Listing("typescript", text.rstrip())


def _chosen(contract: Contract, samples: Samples) -> tuple[str, Call]:
    """A tool with one of its errors if there is any, or else a failure of a category."""
    name = next(iter(contract.tools), "my_tool")
    pairs = [(tool.name, code) for tool in contract.tools.values() for code in tool.errors]
    for tool, code in pairs or [(name, code) for code in contract.errors]:
        if sample := samples.code(code):
            return tool, of_code(contract, contract.errors[code], sample)
    category = next(iter(contract.categories.values()))
    keywords = _always_needed(contract, samples.category(category.name) or {})
    return name, Call(category.type_name, "Say what failed, and why", keywords)


def _always_needed(contract: Contract, sample: dict[str, Json]) -> dict[str, Json]:
    """The required fields that have no role, which the runtime leaves to whoever raises."""
    needed = (each for each in contract.envelope.fields if each.required and not each.role)
    return {each.symbol: sample.get(each.name) for each in needed}


def _python(call: Call) -> str:
    arguments = [python.string(call.message)] if call.message else []
    arguments += [f"{python.attribute(k)}={python.literal(v)}" for k, v in call.keywords.items()]
    return f"raise {python.class_name(call.type_name)}({', '.join(arguments)})"


def _typescript(call: Call) -> str:
    arguments = [_encode(call.message)] if call.message else []
    if options := [f"{names.camel(key)}: {_encode(item)}" for key, item in call.keywords.items()]:
        arguments.append(f"{{ {', '.join(options)} }}")
    return f"throw new {call.type_name}({', '.join(arguments)});"
