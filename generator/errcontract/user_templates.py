"""Renders a team's own templates, in Jinja's sandbox, from `contract.json`."""

import json
import traceback
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from errcontract import names
from errcontract.contract import Contract, Json, Position, Templates
from errcontract.diagnostics import Report, printable
from errcontract.languages import markdown, python, typescript
from errcontract.manifest import MANIFEST
from errcontract.views.contract_json import contract_json

_ENDING = ".jinja"
_TEMPLATE_FRAMES = ("template", "top-level template code")
"""What Jinja calls the frames that it adds to a traceback for lines of a template."""


def render(
    contract: Contract, folders: Iterable[Templates], taken: Collection[str], report: Report
) -> dict[str, str]:
    """The text of each template, by its path without the ending. `taken` paths are refused."""
    data, files = json.dumps(contract_json(contract)), dict[str, str]()
    for folder, at in folders:
        paths = sorted(path for path in folder.rglob(f"*{_ENDING}") if not path.is_dir())
        if not paths:
            hint = "the path is relative to the spec"
            report.error("template", at, f"there is no *{_ENDING} file in {folder}", hint)
        environment = _environment(folder)
        for path in paths:
            template = path.relative_to(folder).as_posix()
            name = template.removesuffix(_ENDING)
            if name in taken or name in files or name == MANIFEST or path.name == _ENDING:
                message = f"this template cannot write {name!r}, which is taken"
                report.error("template", Position(str(path)), message, "rename the template")
                continue
            try:
                # A copy each, so that no template can change what the next one sees.
                files[name] = environment.get_template(template).render(contract=json.loads(data))
                files[name].encode()  # A template can spell half a character, as "\ud800".
            except Exception as error:
                hint = "a template sees only `contract`, and the files of its own folder"
                report.error("template", _place(error, path), _reason(error), hint)
    return files


class _Undefined(jinja2.StrictUndefined):
    """Is a fault inside a printed list or mapping too."""

    def __repr__(self) -> str:
        return str(self)


def _environment(folder: Path) -> jinja2.Environment:
    def load(name: str) -> tuple[str, str, None]:
        path = folder / name
        if not (path.resolve().is_relative_to(folder.resolve()) and path.is_file()):
            raise jinja2.TemplateNotFound(name, f"{name!r} is no file within {folder}")
        return path.read_text("utf-8-sig"), str(path), None

    environment = SandboxedEnvironment(
        loader=jinja2.FunctionLoader(load),
        autoescape=jinja2.select_autoescape(["html.jinja", "xml.jinja"]),
        undefined=_Undefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {name: _on_json(each) for name, each in _FILTERS.items()}
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "default": list}
    return environment


def _on_json(function: Callable[..., str]) -> Callable[..., str]:
    """A filter that takes what `map` or `keys` gives as a list, and names an undefined value."""

    def apply(value: object, *arguments: Json) -> str:
        return function(json.loads(json.dumps(value, default=list)), *arguments)

    return apply


def _place(error: Exception, template: Path) -> Position:
    """The innermost line of a template that an error came through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        each for each in frames if each.name in _TEMPLATE_FRAMES or each.name.startswith("block ")
    ]
    if not own:
        return Position(str(template))
    source = Path(own[-1].filename).read_text("utf-8-sig")
    return Position(own[-1].filename, own[-1].lineno or 1, 1, source)


def _reason(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateError):
        return str(error.message)
    if isinstance(error, UnicodeDecodeError):
        return "a template must be saved as UTF-8"
    return f"{type(error).__name__}: {error}"


def _json(value: Json) -> str:
    """JSON with invisible characters escaped. A string is a literal in most languages too."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)


def _comment(text: str, marker: str) -> str:
    """Text as line comments, none of which it can break out of."""
    return "\n".join(f"{marker} {printable(line)}".rstrip() for line in text.splitlines())


_FILTERS: dict[str, Callable[..., str]] = {
    "snake": names.snake,
    "camel": names.camel,
    "pascal": names.pascal,
    "json": _json,
    "python": python.literal,
    "typescript": typescript.literal,
    "comment": _comment,
    "markdown": lambda text: markdown.text(printable(" ".join(text.split()))),
}
