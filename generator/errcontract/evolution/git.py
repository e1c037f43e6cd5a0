"""Reads files as they were at a git revision."""

import errno
import os
import subprocess
from pathlib import Path

from errcontract.diagnostics import Error

# A hook inherits these, and they would make git take the spec's folder for the top of the tree.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Revision:
    """A commit of the repository that a folder is in."""

    def __init__(self, ref: str, folder: Path) -> None:
        self._ref = ref
        top = _git(folder, "rev-parse", "--show-toplevel")
        if top.returncode:
            reason = top.stderr.decode(errors="replace").strip()
            raise Error(f"cannot compare with {ref!r}: git says {reason}")
        self._top = Path(os.fsdecode(top.stdout.rstrip(b"\r\n")))
        found = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        # Before the first commit HEAD names nothing, and every file is new.
        if found.returncode and ref != "HEAD":
            raise Error(f"git knows no commit {ref!r}; in a shallow clone, fetch it first")
        self._commit = found.stdout.strip()

    def read(self, path: Path) -> bytes:
        """A file's bytes, through any links within the repository."""
        inside = Path(os.path.relpath(path.parent.resolve() / path.name, self._top)).as_posix()
        request = b"%b:%b\n" % (self._commit, os.fsencode(inside))
        lookup = ("cat-file", "--batch", "--follow-symlinks")
        answer = _git(self._top, *lookup, given=request).stdout if self._commit else b""
        header, _, body = answer.partition(b"\n")
        if header.split()[1:2] != [b"blob"] or header.endswith(b" missing"):
            raise FileNotFoundError(errno.ENOENT, f"there is no such file at {self._ref}")
        return body[:-1]


def _git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {key: value for key, value in os.environ.items() if key not in _LOCATING}
    command = ["git", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, input=given, capture_output=True, env=environment)
    except OSError as error:
        raise Error(f"cannot run git: {error.strerror}; compare two files instead") from error
