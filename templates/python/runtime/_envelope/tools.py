"""Which declared tool a name stands for, and whether a call of it is idempotent.

Frameworks put prefixes on a tool's name, and functions spell it in camel case. Such a name may be
another tool altogether, so it takes on what adds caution and nothing that makes a repeat safe.
"""

import re
from collections.abc import Mapping

from .._base.json_values import loose, to_json
from .._tables.contract import POLICY, TOOL_NAMES, TOOLS
from .._tables.decisions import HINTS

_LONGEST_NAME = max(map(len, TOOL_NAMES), default=0)
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])[A-Z]")


def declared_name(tool: str | None) -> str | None:
    """The declared tool that a name certainly stands for."""
    if tool is None:
        return None
    if tool not in TOOL_NAMES and tool.startswith("mcp__"):
        _server, _, tool = tool.removeprefix("mcp__").partition("__")
    return TOOL_NAMES.get(tool)


def canonical_name(tool: str) -> str:
    """One name for all the certain names of a tool."""
    return declared_name(tool) or tool


def possible_names(tool: str | None) -> tuple[str, ...]:
    """The declared tools that a name may stand for: the certain one, or those that it ends in."""
    if certain := declared_name(tool):
        return (certain,)
    spellings = (tool or "", _CAMEL_HUMP.sub(lambda hump: f"_{hump[0].lower()}", tool or ""))
    tails = (f"_{each}"[-_LONGEST_NAME - 1 :] for each in spellings)
    endings = (tail[at + 1 :] for tail in tails for at, c in enumerate(tail) if not c.isalnum())
    return tuple(dict.fromkeys(TOOL_NAMES[each] for each in endings if each in TOOL_NAMES))


def is_opaque(tool: str | None) -> bool:
    """Whether the spec says that a tool's unflagged results are always data."""
    name = declared_name(tool)
    return name is not None and TOOLS[name]["opaque"]


def check_with(tool: str | None) -> tuple[str, ...]:
    """The declared tools that show whether a call of this one took effect."""
    return tuple(each for name in possible_names(tool) for each in TOOLS[name]["check_with"])


def key_argument(tool: str | None) -> str | None:
    """The argument that makes a call idempotent, for a tool that is not so without it."""
    name = declared_name(tool)
    return None if name is None or TOOLS[name]["idempotent"] else TOOLS[name]["idempotency_key"]


def idempotence(
    tool: str | None,
    arguments: object = None,
    *,
    stated: bool | None = None,
    hints: object = None,
    assume_unsafe: bool = False,
) -> bool | None:
    """Whether a call is idempotent, or None if nothing says.

    The first that speaks wins: what the caller `stated`, the spec, the tool's MCP `hints`, and
    the spec's policy for undeclared tools, which `assume_unsafe` overrules.
    """
    if stated is not None:
        return stated
    if (declared := _by_spec(tool, arguments)) is not None:
        return declared
    if (hinted := _by_hints(hints)) is not None:
        return hinted
    if tool and (assume_unsafe or POLICY["undeclared"] == "unsafe"):
        return False
    return None


def _by_spec(tool: str | None, arguments: object) -> bool | None:
    if key := key_argument(tool):
        return isinstance(arguments, Mapping) and arguments.get(key) not in (None, "")
    if name := declared_name(tool):
        return TOOLS[name]["idempotent"]
    return False if any(_by_spec(name, None) is False for name in possible_names(tool)) else None


def _by_hints(hints: object) -> bool | None:
    """As in MCP, a tool that gives any hint is not idempotent unless one says that it is."""
    given = hints if hints is None or isinstance(hints, Mapping) else to_json(hints)
    if not isinstance(given, Mapping):
        return None
    named = ((loose(str(key)).removesuffix("hint"), value) for key, value in given.items())
    said = [
        HINTS[name] and value is True
        for name, value in named
        if name in HINTS and value is not None
    ]
    return any(said) if said else None
