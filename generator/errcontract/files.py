"""Reads and replaces the files of an output folder."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


def read(path: Path) -> bytes | None:
    """A file with the line ends that it was generated with, or None."""
    try:
        return path.read_bytes().replace(b"\r\n", b"\n")
    except FileNotFoundError:
        return None


def temporary(path: Path) -> Path:
    """Where a file's new content waits until it is whole."""
    return path.with_name(f".{path.name}.errcontract-tmp")


def replace(path: Path, data: bytes) -> None:
    """Writes a file so that a reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    waiting = temporary(path)
    waiting.unlink(missing_ok=True)
    waiting.write_bytes(data)
    os.replace(waiting, path)


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Makes runs that write the same folders take turns. Windows cannot lock a folder."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            # In one order for every run, so that two never wait for each other.
            for folder in sorted({os.path.realpath(each) for each in folders if each.is_dir()}):
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
