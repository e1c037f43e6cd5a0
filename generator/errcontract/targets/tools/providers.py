"""Each provider's form of a definition: strict where that keeps its meaning, else a warning."""

from collections import Counter
from collections.abc import Iterator

from errcontract.contract import Json
from errcontract.diagnostics import Report
from errcontract.targets.tools import dialects
from errcontract.targets.tools.definitions import Definition
from errcontract.views import subschemas, tool_names

_ANTHROPIC_LIMITS = {"strict tools": 20, "optional parameters": 24, "unions": 16}
_OPENAI_ENUM_VALUES = 1000


def anthropic(tools: list[Definition], report: Report) -> list[Json]:
    """Definitions for the Messages API. Its limits on strict tools hold for a whole request."""
    found = []
    used: Counter[str] = Counter()
    for tool, name in _named(tools, report):
        strict = _strict(tool, dialects.ANTHROPIC, "Anthropic", report)
        total = used + _anthropic_cost(strict) if strict else used
        if over := [
            f"{most} {what}" for what, most in _ANTHROPIC_LIMITS.items() if total[what] > most
        ]:
            strict = _warn(tool, "Anthropic", f"more than {over[0]} in a request", report)
        else:
            used = total
        schema = strict or _lenient(tool, report)
        found.append(
            {
                "name": name,
                "description": tool.description,
                "input_schema": schema,
                "strict": bool(strict),
            }
        )
    return found


def openai(tools: list[Definition], report: Report) -> list[Json]:
    """The function of each definition, which the two APIs wrap differently."""
    found = []
    for tool, name in _named(tools, report):
        strict = _strict(tool, dialects.OPENAI, "OpenAI", report)
        if sum(len(each.get("enum", ())) for each in subschemas.walk(strict)) > _OPENAI_ENUM_VALUES:
            strict = _warn(tool, "OpenAI", f"more than {_OPENAI_ENUM_VALUES} enum values", report)
        if strict and not tool.rechecked and _optional(tool.input):
            message = f"OpenAI's strict mode sends null for what {tool.name!r} leaves optional"
            report.warning("null-for-absent", tool.at, message, "let the tool take null as absent")
        schema = strict or _lenient(tool, report)
        found.append(
            {
                "name": name,
                "description": tool.description,
                "parameters": schema,
                "strict": bool(strict),
            }
        )
    return found


def gemini(tools: list[Definition], report: Report) -> list[Json]:
    """Function declarations. What `parameters` cannot say goes in `parametersJsonSchema`."""
    found = []
    for tool, name in _named(tools, report):
        strict = _strict(tool, dialects.GEMINI, "Gemini", report)
        declaration: dict[str, Json] = {"name": name, "description": tool.description}
        if strict is None:
            declaration["parametersJsonSchema"] = tool.input
        elif strict["properties"]:
            declaration["parameters"] = strict
        found.append(declaration)
    return found


def bedrock(tools: list[Definition], report: Report) -> list[Json]:
    """Definitions for the Converse API, which passes a schema on to whatever model is called."""
    return [
        {
            "toolSpec": {
                "name": name,
                "description": tool.description,
                "inputSchema": {"json": _lenient(tool, report)},
            }
        }
        for tool, name in _named(tools, report)
    ]


def mcp(tools: list[Definition]) -> list[Json]:
    """Definitions for `tools/list`."""
    found = []
    for tool in tools:
        definition: dict[str, Json] = {"name": tool.name, "description": tool.description}
        definition["inputSchema"] = tool.input
        if tool.output:
            definition["outputSchema"] = tool.output
        if tool.idempotent is not None:
            definition["annotations"] = {"idempotentHint": tool.idempotent}
        found.append(definition)
    return found


def _named(tools: list[Definition], report: Report) -> Iterator[tuple[Definition, str]]:
    """Each tool with the name that model providers take, which is narrower than MCP's."""
    taken = {tool.name for tool in tools}
    for tool in tools:
        name = tool_names.provider_name(tool.name)
        if name != tool.name:
            message = f"model providers refuse the name {tool.name!r}, so they get {name!r}"
            tell = report.error if name in taken else report.warning
            tell("tool-name", tool.at, message, "use a unique name of letters, digits, _ and -")
            taken.add(name)
        yield tool, name


def _strict(tool: Definition, dialect: dialects.Dialect, provider: str, report: Report) -> Json:
    try:
        return dialects.translate(tool.input, dialect, to_prose=tool.rechecked)
    except dialects.UnsayableError as error:
        return _warn(tool, provider, str(error), report)


def _warn(tool: Definition, provider: str, part: str, report: Report) -> Json:
    message = f"{tool.name!r} is not strict for {provider}, whose dialect cannot have {part}"
    report.warning("not-strict", tool.at, message, "check the arguments in the tool itself")
    return None


def _lenient(tool: Definition, report: Report) -> dict[str, Json]:
    schema = dialects.plain_root(tool.input)
    if schema is not tool.input:
        message = f"providers refuse a choice at the root, so {tool.name!r} has it in prose"
        report.warning("not-strict", tool.at, message, "move the choice under a property")
    return {"type": "object", "properties": {}} | schema


def _optional(schema: Json) -> int:
    objects = subschemas.walk(schema)
    return sum(
        len(each.get("properties", {}).keys() - set(each.get("required", ()))) for each in objects
    )


def _anthropic_cost(schema: Json) -> Counter[str]:
    unions = sum(
        "anyOf" in each or isinstance(each.get("type"), list) for each in subschemas.walk(schema)
    )
    return Counter(dict(zip(_ANTHROPIC_LIMITS, (1, _optional(schema), unions), strict=True)))
