"""Files in memory to disk: what would change, and changing it safely.

A manifest in each output folder holds a digest of every file that was written there. It tells
generated files from hand edits and from other people's files.
"""

import difflib
import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from errcontract.diagnostics import Error
from errcontract.rendering import json_text
from errcontract.targets import TARGETS

MANIFEST = ".errcontract-manifest.json"
_FORMAT = 1
_MAX_DIFF_LINES = 2000


class _Entry(NamedTuple):
    """A generated file. It has two digests while a run is replacing it."""

    target: str
    digests: tuple[str, ...]


class _Change(NamedTuple):
    old: bytes | None
    new: bytes | None


@dataclass
class Plan:
    """What it takes to bring one folder up to date."""

    folder: Path
    before: dict[str, _Entry]
    after: dict[str, _Entry] = field(default_factory=dict)
    changes: dict[str, _Change] = field(default_factory=dict)
    conflicts: list[str] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    """Files that are no longer generated, but were edited and so are left alone."""

    def diff(self) -> Iterator[str]:
        """The changes as lines of a unified diff."""
        for name, (old, new) in self.changes.items():
            path = (self.folder / name).as_posix()
            if old is None or new is None:
                yield f"{'missing' if old is None else 'stale'}: {path}"
                continue
            yield f"differs: {path}"
            yield from _unified(
                path, *(each.decode(errors="backslashreplace") for each in (old, new))
            )

    def apply(self) -> None:
        """Makes the changes. If it is interrupted, the manifest still knows every file."""
        if self.changes:
            during = self.before | self.after
            for name in self.before.keys() & self.after.keys():
                digests = dict.fromkeys(self.before[name].digests + self.after[name].digests)
                during[name] = _Entry(self.after[name].target, tuple(digests))
            _save_manifest(self.folder, during)
        for name in self.before:
            if _is_inside(self.folder, name):
                _temporary(self.folder / name).unlink(missing_ok=True)
        for name, change in self.changes.items():
            if change.new is None:
                _remove(self.folder, name)
            else:
                _replace(self.folder / name, change.new)
        if self.changes or self.before != self.after:
            _save_manifest(self.folder, self.after)


def plan(
    folder: Path, rendered: Mapping[str, Mapping[str, str]], owned: Collection[str], *, force: bool
) -> Plan:
    """Compares each target's files with a folder. Old files of the `owned` targets are stale."""
    result = Plan(folder, _load_manifest(folder, force=force))
    for target, files in rendered.items():
        for name, text in files.items():
            if not _is_inside(folder, name):
                raise Error(
                    f"{folder / name} is behind a link that leaves {folder}; remove the link"
                )
            new, old = text.encode(), _read(folder / name)
            result.after[name] = _Entry(target, (_digest(new),))
            if old == new:
                continue
            result.changes[name] = _Change(old, new)
            known = result.before.get(name)
            if old is not None and not force and not (known and _digest(old) in known.digests):
                why = "was edited by hand" if known else "was not generated here"
                result.conflicts.append(f"{folder / name} {why}")
    for name, entry in result.before.items():
        if name in result.after:
            continue
        if entry.target not in owned:
            result.after[name] = entry
        elif _may_remove(folder, name, entry) and (old := _read(folder / name)) is not None:
            if _digest(old) in entry.digests:
                result.changes[name] = _Change(old, None)
            else:
                result.kept.append(folder / name)
    return result


def _unified(path: str, old: str, new: str) -> Iterator[str]:
    """A diff from the first line that differs. It is cut short, as difflib is quadratic."""
    before, after = old.split("\n"), new.split("\n")
    same = next(n for n, (a, b) in enumerate(zip_longest(before, after)) if a != b)
    start, end = max(0, same - 3), same + _MAX_DIFF_LINES
    left, right = ([""] * start + lines[start:end] for lines in (before, after))
    yield from difflib.unified_diff(left, right, path, f"{path} (from the spec)", lineterm="")
    if before[end:] != after[end:]:
        yield f"(lines after {end} are not compared)"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _read(path: Path) -> bytes | None:
    """A file with the line ends that it was generated with, or None."""
    try:
        return path.read_bytes().replace(b"\r\n", b"\n")
    except FileNotFoundError:
        return None


def _is_inside(folder: Path, name: str) -> bool:
    if not name.isprintable():
        return False
    root = os.path.join(os.path.realpath(folder), "")
    return os.path.realpath(os.path.join(root, name)).startswith(root)


def _may_remove(folder: Path, name: str, entry: _Entry) -> bool:
    parts = name.split("/")
    in_place = parts[0] == TARGETS[entry.target].folder and ".." not in parts
    return in_place and _is_inside(folder, name) and (folder / name).is_file()


def _temporary(path: Path) -> Path:
    return path.with_name(f".{path.name}.errcontract-tmp")


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = _temporary(path)
    temporary.unlink(missing_ok=True)
    temporary.write_bytes(data)
    os.replace(temporary, path)


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with suppress(OSError):  # Folders go too, until one is not empty.
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _load_manifest(folder: Path, *, force: bool) -> dict[str, _Entry]:
    path = folder / MANIFEST
    data = _read(path)
    if data is None:
        return {}
    try:
        manifest = json.loads(data)
        if manifest["format"] > _FORMAT:
            raise Error(f"{path} was written by a newer errcontract; upgrade this one")
        return {
            name: _Entry(str(target), tuple(map(str, digests.split())))
            for target, files in manifest["targets"].items()
            for name, digests in files.items()
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if force:
            return {}
        raise Error(f"{path} is damaged; restore it, or run with --force to start anew") from None


def _save_manifest(folder: Path, entries: Mapping[str, _Entry]) -> None:
    from importlib.metadata import version  # Slow to import, and an unchanged run does without.

    targets: dict[str, dict[str, str]] = {}
    for name, entry in sorted(entries.items(), key=lambda item: (item[1].target, item[0])):
        targets.setdefault(entry.target, {})[name] = " ".join(entry.digests)
    manifest = {"format": _FORMAT, "errcontract": version("errcontract"), "targets": targets}
    _replace(folder / MANIFEST, json_text(manifest).encode())
