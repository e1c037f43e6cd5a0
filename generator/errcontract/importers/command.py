"""The command line of `errcontract import`. Each command imports its own code when it runs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from errcontract import files
from errcontract.diagnostics import Error, printable

if TYPE_CHECKING:
    from errcontract.importers.draft import Draft

_PATH = click.Path(path_type=Path)


def _options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--force", is_flag=True, help="Overwrite SPEC if it exists."),
        click.option("--out", metavar="SPEC", type=_PATH, help="Default: standard output."),
        click.option("--name", metavar="NAME", help="The spec's name. Default: tool_errors."),
    ):
        command = option(command)
    return command


@click.group("import", short_help="Write a spec from an MCP server, tools or OpenAPI.")
def import_() -> None:
    """Write a spec from what exists. What is left out or guessed is said on standard error."""


@import_.command(context_settings={"allow_interspersed_args": False})
@_options
@click.argument("command", metavar="-- COMMAND...", nargs=-1, required=True)
def mcp(name: str | None, out: Path | None, force: bool, command: tuple[str, ...]) -> None:
    """List the tools of the stdio MCP server COMMAND. None is called."""
    from errcontract.importers import definitions, mcp_client

    _run(lambda draft: definitions.add(draft, mcp_client.list_tools(command)), name, out, force)


@import_.command()
@_options
@click.argument("file", type=_PATH)
def tools(name: str | None, out: Path | None, force: bool, file: Path) -> None:
    """Read a saved tools/list result, or a provider's tool definitions."""
    from errcontract.importers import definitions

    _run(lambda draft: definitions.add_file(draft, file), name, out, force)


@import_.command()
@_options
@click.argument("file", type=_PATH)
def openapi(name: str | None, out: Path | None, force: bool, file: Path) -> None:
    """Read an OpenAPI 2.0, 3.0 or 3.1 document. Nothing is fetched."""
    from errcontract.importers.openapi import add_file

    _run(lambda draft: add_file(draft, file), name, out, force)


def _run(fill: Callable[["Draft"], None], name: str | None, out: Path | None, force: bool) -> None:
    from errcontract.importers.draft import Draft

    if out and os.path.isdir(out):
        raise Error(f"{out} is a folder; name the spec's file, such as {out / 'errors.yaml'}")
    if out and os.path.lexists(out) and not force:
        raise Error(f"{out} exists already, and is left as it is. Run with --force to overwrite.")
    draft = Draft(name)
    try:
        fill(draft)
    finally:
        for note in draft.notes:
            click.echo(f"note: {printable(note)}", err=True)
    text = draft.text().encode()
    if out is None:
        click.echo(text, nl=False)
    else:
        files.replace(out.resolve(), text)
        click.echo(printable(f"Wrote {out}, with {draft.summary()}."))
