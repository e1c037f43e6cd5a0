"""Follows `extends`: a spec and its bases become one tree, in which each key keeps its place."""

import os
from pathlib import Path
from typing import Any

from errcontract.contract import Position
from errcontract.diagnostics import Report
from errcontract.spec import scalars
from errcontract.spec.document import Document, KeyPath, Map, Reader, Seq, Size, fatal, parse
from errcontract.spec.parsing import check_format

MAX_FILES = 100
_OVERRIDDEN = ("name", "version", "description", "policy", "outputs")
_GROWING_LISTS = {"tools": ("errors", "aliases", "check_with"), "errors": ("matches",)}
"""By section, the lists of an entry that a later file adds to. Any other list is one value."""


def with_bases(path: Path, data: bytes, report: Report, read: Reader) -> Document:
    """A spec's document, with all that it extends merged in."""
    files = _Files(report, read)
    own = files.load(path, data, ())
    if len(files.in_order) == 1:
        return own
    merged = Document(path, own.text, report)
    merged.root = _copy(Map())
    for each in files.in_order:
        merged.texts |= each.texts
        if each is not own:
            each.root.pop("outputs", None)
    _check_codes(merged, files)
    for each in files.in_order:
        merged.root = _merged(merged, merged.root, each.root, ())
    return merged


class _Files:
    """Reads each file once, bases before the specs that extend them."""

    def __init__(self, report: Report, read: Reader) -> None:
        self.in_order: list[Document] = []
        self.bases: dict[Document, set[Document]] = {}
        """All that each file extends, directly or not."""
        self._report, self._read, self._size = report, read, Size()
        self._by_real_path: dict[str, Document] = {}

    def load(self, path: Path, data: bytes, chain: tuple[Document, ...]) -> Document:
        document = parse(path, data, self._report, self._size)
        check_format(document)
        self._by_real_path[os.path.realpath(path)] = document
        bases = [self._base(*each, (*chain, document)) for each in _named_bases(document)]
        self.bases[document] = {each for base in bases for each in (base, *self.bases[base])}
        self.in_order.append(document)
        return document

    def _base(self, path: Path, at: Position, chain: tuple[Document, ...]) -> Document:
        known = self._by_real_path.get(os.path.realpath(path))
        if known in chain:
            circle = " extends ".join(
                str(each.path) for each in (*chain[chain.index(known) :], known)
            )
            raise fatal("extends", at, f"the specs go round in a circle: {circle}", "remove this")
        if known:
            return known
        if len(self._by_real_path) == MAX_FILES:
            raise fatal("limit", at, f"over the limit of {MAX_FILES} spec files", "join some")
        try:
            data = self._read(path)
        except OSError as error:
            message = f"cannot read {path}: {error.strerror or error}"
            raise fatal(
                "extends", at, message, "a path is relative to the file that it is written in"
            ) from None
        return self.load(path, data, chain)


def _named_bases(document: Document) -> list[tuple[Path, Position]]:
    """Takes `extends` out of a tree, and gives each path with the place where it is written."""
    written = document.root.get("extends")
    if isinstance(written, list):
        places = [(each, document.at(("extends", index))) for index, each in enumerate(written)]
    else:
        places = [] if written is None else [(written, document.at(("extends",)))]
    document.root.pop("extends", None)
    named = []
    for name, at in places:
        if not isinstance(name, str) or not name.isprintable():
            raise fatal("extends", at, "'extends' needs a path, or a list of paths", "write one")
        if "://" in name:
            hint = "save the base in your repository, and name that file"
            raise fatal("extends", at, f"{name!r} is remote, and nothing is fetched", hint)
        path = document.path.parent / name.replace("\\", "/")
        named.append((Path(os.path.normpath(path)), at))
    return named


def _check_codes(merged: Document, files: _Files) -> None:
    """Two files that define a code without knowing of each other must define it alike."""
    defined: dict[str, list[Document]] = {}
    for document in files.in_order:
        errors = document.root.get("errors")
        for code, error in errors.items() if isinstance(errors, dict) else ():
            if not isinstance(error, dict) or "category" not in error:
                continue  # It only adds to a code.
            unrelated = (
                each for each in defined.get(code, ()) if each not in files.bases[document]
            )
            if other := next(
                (e for e in unrelated if not _is_same(e.root["errors"][code], error)), None
            ):
                here, there = (each.at(("errors", code), key=True) for each in (document, other))
                _conflict(merged, f"the code {code!r} is defined differently", here, there)
                errors[code] = other.root["errors"][code]  # So that it is told only once.
            defined.setdefault(code, []).append(document)


def _merged(document: Document, earlier: Map, later: Map, path: KeyPath) -> Map:
    """A new mapping, as YAML's aliases may have put either one in other places too."""
    result = _copy(earlier)
    for key, value in later.items():
        place, old = (*path, key), earlier.get(key)
        if old is None:
            result[key], result.marks[key] = value, later.marks[key]
        elif isinstance(old, Map) and isinstance(value, Map):
            result[key] = _merged(document, old, value, place)
        elif value is None:
            continue
        elif place[0] in _OVERRIDDEN:
            result[key], result.marks[key] = value, later.marks[key]
        elif _is_growing(place):
            result[key] = _joined(_as_list(earlier, key), _as_list(later, key))
        elif not _is_same(old, value):
            here, there = (document.position(each.marks[key][0]) for each in (later, earlier))
            _conflict(document, f"{'.'.join(map(str, place))} has another value", here, there)
    return result


def _conflict(document: Document, what: str, here: Position, there: Position) -> None:
    hint = "a spec may add to its bases, but not change them: keep one of the two"
    document.report.error("conflict", here, f"{what} at {there!r}", hint)


def _copy(node: Map) -> Map:
    copy = Map(node)
    copy.marks = dict(getattr(node, "marks", {}))
    return copy


def _is_growing(path: KeyPath) -> bool:
    if len(path) == 3:
        return path[2] in _GROWING_LISTS.get(str(path[0]), ())
    return path == ("silence",)


def _as_list(node: Map, key: str) -> list[tuple[Any, Any]]:
    """The items of a list, or a lone value, each with its marks."""
    value = node[key]
    if isinstance(value, Seq):
        return [(each, value.marks[index]) for index, each in enumerate(value)]
    return [(value, node.marks[key])]


def _joined(earlier: list[tuple[Any, Any]], later: list[tuple[Any, Any]]) -> Seq:
    new = [each for each in later if not any(_is_same(each[0], old) for old, _ in earlier)]
    joined = Seq(value for value, _ in earlier + new)
    joined.marks = {index: marks for index, (_, marks) in enumerate(earlier + new)}
    return joined


def _is_same(first: Any, second: Any) -> bool:
    """Whether two values say the same, however each is spelled: `yes` is `true`, `a` is `[a]`."""
    if isinstance(first, dict) and isinstance(second, dict):
        return all(_is_same(first.get(key), second.get(key)) for key in {*first, *second})
    if isinstance(first, list) or isinstance(second, list):
        left, right = (each if isinstance(each, list) else [each] for each in (first, second))
        return len(left) == len(right) and all(map(_is_same, left, right))
    if isinstance(first, str) and isinstance(second, str) and first.strip() == second.strip():
        return True
    left, right = (scalars.scalar(each, ["boolean", "number"]) for each in (first, second))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)
