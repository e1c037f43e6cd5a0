"""How to raise and handle a failure in Python and in TypeScript."""

from collections.abc import Iterator
from typing import NamedTuple

from errcontract.contract import Contract, Error, Json
from errcontract.languages import python, typescript
from errcontract.rendering import render
from errcontract.targets.docs.blocks import Block, Heading, Listing, Paragraph, prose
from errcontract.views.samples import Samples

_MODULE = "./typescript/index.js"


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


def raising(contract: Contract, call: Call) -> tuple[Listing, Listing]:
    """The statements that import a failure and raise it."""
    in_python = f"from {contract.name} import {python.class_name(call.type_name)}"
    in_typescript = f'import {{ {typescript.type_name(call.type_name)} }} from "{_MODULE}";'
    return (
        Listing("python", f"{in_python}\n\n{_python(call)}"),
        Listing("typescript", f"{in_typescript}\n\n{_typescript(call)}"),
    )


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
    yield Heading("Python")
    failure, statement = python.class_name(call.type_name), _python(call)
    yield _program("python", contract, python.string(tool), failure, statement)
    yield Heading("TypeScript")
    failure, statement = typescript.type_name(call.type_name), _typescript(call)
    yield _program("typescript", contract, typescript.literal(tool), failure, statement)


def _program(language: str, contract: Contract, tool: str, failure: str, statement: str) -> Listing:
    values = {"package": contract.name, "tool": tool, "failure": failure, "statement": statement}
    return Listing(language, render(f"docs/{language}.jinja", **values).rstrip())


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
    arguments = [typescript.literal(call.message)] if call.message else []
    options = [f"{typescript.option(k)}: {typescript.literal(v)}" for k, v in call.keywords.items()]
    arguments += [f"{{ {', '.join(options)} }}"] if options else []
    return f"throw new {typescript.type_name(call.type_name)}({', '.join(arguments)});"
