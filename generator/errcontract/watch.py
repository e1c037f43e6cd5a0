"""Notices when a spec, or a file that it needs, is saved."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from errcontract.diagnostics import Report, SpecError
from errcontract.spec import read_spec
from errcontract.spec.document import read_file

_INTERVAL_SECONDS = 0.2


def changes(spec: Path) -> Iterator[None]:
    """Yields at once, and again after every change."""
    while True:
        seen = _stamps(spec)
        yield
        while all(_stamp(path) == stamp for path, stamp in seen.items()):
            time.sleep(_INTERVAL_SECONDS)
        time.sleep(_INTERVAL_SECONDS)  # An editor may save in several steps.


def _stamps(spec: Path) -> dict[Path, object]:
    """Every file that reading the spec asks for, even a missing one or under a faulty spec."""
    seen: dict[Path, object] = {}

    def read(path: Path) -> bytes:
        seen[path] = _stamp(path)
        return read_file(path)

    with suppress(SpecError):
        for output in read_spec(spec, Report(), read).outputs:
            for folder, _ in output.templates:
                # A folder's own stamp changes when a file is added to it.
                seen |= {path: _stamp(path) for path in (folder, *folder.rglob("*"))}
    return seen


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
