"""Which folders a run writes to, and the text of every file that belongs in each."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from errcontract import output
from errcontract.contract import Contract, Output
from errcontract.diagnostics import Error, Report, suggest
from errcontract.targets import DEFAULT_TARGETS, TARGETS, TEMPLATES, render_target, with_needs

DEFAULT = Output(Path("generated"), DEFAULT_TARGETS)


class Folder(NamedTuple):
    """A folder's files, by target and path. Any other file of an `owned` target is stale."""

    path: Path
    texts: dict[str, dict[str, str]]
    owned: Collection[str]


def choose(
    contract: Contract, out: str | os.PathLike[str] | None, targets: list[str], *, force: bool
) -> list[Output]:
    """The outputs that the options ask for. With no `targets`, that is all of them."""
    for name in targets:
        if name not in TARGETS:
            raise Error(f"no target is named {name!r}; {suggest(name, TARGETS)}")
    if out is not None or not contract.outputs:
        folder = DEFAULT.path if out is None else Path(out)
        # An opt-in target that was once asked for is kept up to date with the rest.
        chosen = targets or [*DEFAULT_TARGETS, *output.targets_in(folder, force=force)]
        return [Output(folder, tuple(chosen))]
    if not targets:
        return list(contract.outputs)
    listed = {each.path: with_needs(each.targets) for each in contract.outputs}
    for name in targets:
        if not any(name in names for names in listed.values()):
            raise Error(f"no entry of 'outputs' has the target {name!r}; add it, or give --out")
    outputs = [
        Output(path, tuple(name for name in names if name in targets))
        for path, names in listed.items()
    ]
    return [each for each in outputs if each.targets]


def render(
    contract: Contract, outputs: list[Output], report: Report, *, force: bool = False
) -> list[Folder]:
    """The files of some outputs. A target that several of them have is rendered once."""
    needed = with_needs(name for each in outputs for name in each.targets)
    shared = {n: render_target(n, contract, report) for n in needed if not TARGETS[n].per_folder}
    folders = []
    for each in outputs:
        # Only an entry of the spec says all that belongs in its folder.
        is_whole = any(each is entry for entry in contract.outputs)
        names, texts = with_needs(each.targets), {}
        for name in names:
            if name in shared:
                texts[name] = shared[name]
            else:
                earlier = () if is_whole else output.targets_in(each.path, force=force)
                texts[name] = render_target(name, contract, report, with_needs([*names, *earlier]))
        if each.templates:
            from errcontract import user_templates  # Most runs do without the sandbox.

            taken = {path for files in texts.values() for path in files}
            texts[TEMPLATES] = user_templates.render(contract, each.templates, taken, report)
        folders.append(Folder(each.path, texts, [*TARGETS, TEMPLATES] if is_whole else texts))
    return folders
