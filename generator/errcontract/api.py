"""What the commands `init`, `lint` and `generate` do."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from errcontract import embedded, files, output
from errcontract.contract import Contract, Output
from errcontract.diagnostics import Error, Finding, Report, SpecError, suggest
from errcontract.manifest import Owner
from errcontract.rendering import templates_folder
from errcontract.spec import read_spec
from errcontract.targets import DEFAULT_TARGETS, TARGETS, render_target, with_needs

DEFAULT_SPEC = Path("spec/errors.yaml")
_DEFAULT = Output(Path("generated"), DEFAULT_TARGETS)


@dataclass(frozen=True)
class Generated:
    """What `generate` did, or with `check` would do."""

    written: tuple[Path, ...]
    removed: tuple[Path, ...]
    warnings: tuple[str, ...]
    diff: str
    """With `check`, the drift to show. Empty when there is none."""


def generate(
    spec: str | os.PathLike[str] = DEFAULT_SPEC,
    *,
    out: str | os.PathLike[str] | None = None,
    targets: Iterable[str] = (),
    check: bool = False,
    force: bool = False,
) -> Generated:
    """Writes a spec's outputs, as `errcontract generate` does.

        errcontract.generate("spec/errors.yaml", out="generated", targets=["pydantic"])

    Raises SpecError for a faulty spec, and Error if a file is in the way. Nothing is written then.
    """
    report = Report()
    contract = read_spec(Path(spec), report)
    chosen = [targets] if isinstance(targets, str) else list(targets)
    try:
        outputs = _outputs(contract, out, chosen, force=force)
        needed = with_needs(name for each in outputs for name in each.targets)
        rendered = {name: render_target(name, contract, report) for name in needed}
        report.raise_faults()
        for each in outputs if not check else ():
            each.path.mkdir(parents=True, exist_ok=True)
        with files.locked(each.path for each in outputs):
            plans = []
            for each in outputs:
                texts = {name: rendered[name] for name in with_needs(each.targets)}
                owner = Owner(contract.name, _path_from(each.path, spec))
                owned = texts if chosen else TARGETS
                plans.append(output.plan(each.path, owner, texts, owned, force=force))
            if not check:
                _apply(plans)
    except OSError as error:
        raise Error(f"cannot write {error.filename or 'the output'}: {error.strerror}") from error
    changes = [(p.folder / name, change.new) for p in plans for name, change in p.changes.items()]
    kept = [
        f"{path} is no longer generated; kept, as it was edited" for p in plans for path in p.kept
    ]
    return Generated(
        written=tuple(path for path, new in changes if new is not None),
        removed=tuple(path for path, new in changes if new is None),
        warnings=(*map(str, report.findings), *kept),
        diff="\n".join(line for plan in plans for line in plan.diff()) if check else "",
    )


def lint(spec: Path) -> list[Finding]:
    """Every fault and warning of a spec, those of its targets included."""
    report = Report()
    try:
        contract = read_spec(spec, report)
    except SpecError as error:
        return list(error.findings)
    for name in with_needs(
        name for each in contract.outputs or [_DEFAULT] for name in each.targets
    ):
        render_target(name, contract, report)
    return report.findings


def running(contract: Contract) -> "AbstractContextManager[embedded.Runtime]":
    """A contract's Python runtime, loaded for the length of a `with` block."""
    from errcontract.targets import runtime  # As every target is, only when it is needed.

    return embedded.load(runtime.generated_modules(contract))


def init(folder: Path) -> Path:
    """Writes the starter spec under a folder, and gives its path."""
    path = folder / DEFAULT_SPEC
    if os.path.lexists(path):
        raise Error(f"{path} exists already, and is left as it is")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write((templates_folder() / "init" / "errors.yaml").read_bytes())
    return path


def _outputs(
    contract: Contract, out: str | os.PathLike[str] | None, chosen: list[str], *, force: bool
) -> list[Output]:
    for name in chosen:
        if name not in TARGETS:
            raise Error(f"no target is named {name!r}; {suggest(name, TARGETS)}")
    if out is not None or not contract.outputs:
        folder = _DEFAULT.path if out is None else Path(out)
        # An opt-in target that was once asked for is kept up to date with the rest.
        targets = chosen or [*DEFAULT_TARGETS, *output.targets_in(folder, force=force)]
        return [Output(folder, tuple(targets))]
    if not chosen:
        return list(contract.outputs)
    listed = {each.path: with_needs(each.targets) for each in contract.outputs}
    for name in chosen:
        if not any(name in names for names in listed.values()):
            raise Error(f"no entry of 'outputs' has the target {name!r}; add it, or give --out")
    outputs = [
        Output(path, tuple(n for n in names if n in chosen)) for path, names in listed.items()
    ]
    return [each for each in outputs if each.targets]


def _path_from(folder: Path, spec: str | os.PathLike[str]) -> str:
    return Path(os.path.relpath(os.path.realpath(spec), os.path.realpath(folder))).as_posix()


def _apply(plans: list[output.Plan]) -> None:
    if conflicts := [conflict for plan in plans for conflict in plan.conflicts]:
        raise Error("\n".join([*conflicts, "Nothing was written. Run with --force to overwrite."]))
    for plan in plans:
        plan.apply()
