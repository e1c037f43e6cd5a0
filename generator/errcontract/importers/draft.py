"""A spec in the making: the starter, and what an importer adds to it."""

import re
from itertools import count
from pathlib import Path

from errcontract import names
from errcontract.contract import Contract, Json
from errcontract.diagnostics import Error, Report, SpecError
from errcontract.importers import writing
from errcontract.knowledge.providers import GEMINI
from errcontract.rendering import templates_folder
from errcontract.spec import read_spec
from errcontract.views import tool_names

_HEADING = (
    "# Written by `errcontract import`. To keep your own changes apart, put them in a spec that\n"
    "# extends this one.\n"
)
_PAYLOADS = ("Input", "Output", "PartialResults")
_LONGEST_TOOL_NAME = 128
_ROOM_FOR_A_NUMBER = 58


class Draft:
    """Gives each tool and code names that are valid and its own, and keeps notes for the user."""

    def __init__(self, name: str | None) -> None:
        self.tools: dict[str, Json] = {}
        self.errors: dict[str, Json] = {}
        self.schemas: dict[str, Json] = {}
        self.notes: dict[str, None] = {}
        self._starter = _starter(name)
        contract = _checked(self._starter, f"--name {name!r} cannot name a spec")
        self.category_of_kind = contract.category_of_kind
        envelope = contract.envelope.type_name
        self._types = {*names.FIXED_TYPES, envelope, names.union_name(envelope)}
        self._types |= {contract.success.type_name}
        self._types |= {each.type_name for each in contract.categories.values()}
        self._spellings = {"report_error"}

    def note(self, text: str) -> None:
        """Tells the user, once, of something that was left out or guessed."""
        self.notes[text] = None

    def add_tool(self, wanted: str, tool: dict[str, Json], *, called_so: bool) -> str:
        """Adds a tool, and gives its name. If it is `called_so`, the wanted name still finds it."""
        valid = re.sub(r"[^A-Za-z0-9_./-]+", "_", wanted)[:_LONGEST_TOOL_NAME]
        name, numbers = valid, count(2)
        while not self._spellings.isdisjoint(_spellings(name)):
            name = f"{valid[:_ROOM_FOR_A_NUMBER]}_{next(numbers)}"
        if name != wanted:
            self.note(f"the tool {wanted!r} is named {name!r}, to be valid and unlike the others")
            if called_so:
                tool = {"aliases": [wanted]} | tool
        self._spellings |= _spellings(name)
        self.tools[name] = self._symbol(name, _PAYLOADS) | _filled(tool)
        return name

    @staticmethod
    def is_plain_name(name: str) -> bool:
        """Whether every provider takes a tool's name as it is."""
        return bool(re.fullmatch(GEMINI.tool_name, name))

    def add_code(self, code: str, error: dict[str, Json]) -> None:
        """Adds an entry to the catalog."""
        self.errors[code] = _filled(error) | self._symbol(code, ("", "Details"))

    def summary(self) -> str:
        """How much was found."""
        amounts = (("tool", len(self.tools)), ("code", len(self.errors)))
        return " and ".join(f"{n} {what}{'' if n == 1 else 's'}" for what, n in amounts if n)

    def text(self) -> str:
        """The whole spec. Raises Error if it has no tool, or would have faults."""
        if not self.tools:
            raise Error("found no tool to import")
        sections = {"errors": self.errors, "tools": self.tools, "schemas": self.schemas}
        text = self._starter + "".join(writing.section(*each) for each in sections.items())
        _checked(text, "what was found makes no valid spec")
        return text

    def _symbol(self, name: str, suffixes: tuple[str, ...]) -> dict[str, str]:
        """The key `symbol`, where the names of an entry's classes would be another's."""
        plain = symbol = names.pascal(name)
        numbers = count(2)
        while any(symbol + each in self._types for each in suffixes):
            symbol = f"{plain}{next(numbers)}"
        self._types |= {symbol + each for each in suffixes}
        return {} if symbol == plain else {"symbol": symbol}


def _starter(name: str | None) -> str:
    text = (templates_folder() / "init" / "errors.yaml").read_text(encoding="utf-8")
    text = _HEADING + text.partition("\n")[2]
    if name is not None:
        text = text.replace("\nname: tool_errors\n", f"\nname: {writing.scalar(name)}\n")
    return text.replace("\npolicy:\n", "\npolicy:\n  undeclared: unsafe\n")


def _checked(text: str, otherwise: str) -> Contract:
    try:
        return read_spec(Path("imported.yaml"), Report(), lambda _: text.encode())
    except SpecError as error:
        fault = next(each for each in error.findings if each.severity == "error")
        raise Error(f"{otherwise}: {fault.message}; {fault.hint}") from None


def _spellings(name: str) -> set[str]:
    return {name, *(tool_names.provider_name(name, each) for each in tool_names.RENAMING)}


def _filled(entry: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in entry.items() if value not in (None, "", [])}
