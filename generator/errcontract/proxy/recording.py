"""The file that `--record` appends the server's answers to."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from errcontract.diagnostics import Error
from errcontract.proxy import log


class Recording:
    """One line an answer: `{"tool": NAME, "response": ANSWER}`, as the server sent it."""

    def __init__(self, path: Path, fd: int) -> None:
        self._path, self._fd = path, fd
        self._failed = False

    def add(self, tool: str, answer: bytes) -> None:
        """Appends an answer. A fault, such as a full disk, ends the recording and not the call."""
        if self._failed:
            return
        line = b'{"tool": %b, "response": %b}\n' % (json.dumps(tool).encode(), answer.strip())
        try:
            while line:  # Nearly always one write, so that proxies may share a file.
                line = line[os.write(self._fd, line) :]
        except OSError as error:
            self._failed = True
            log.say(f"stopped recording to {self._path}: {error.strerror}")


@contextmanager
def recording_to(path: Path) -> Iterator[Recording]:
    """Opens a file that only its owner may read, as results may hold secrets."""
    try:
        fd = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        if stat.S_ISREG(os.fstat(fd).st_mode):
            os.fchmod(fd, 0o600)
    except OSError as error:
        raise Error(f"cannot record to {path}: {error.strerror}") from None
    try:
        yield Recording(path, fd)
    finally:
        os.close(fd)
