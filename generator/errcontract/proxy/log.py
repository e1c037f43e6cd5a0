"""The proxy's standard error, which a host may close or never read."""

import logging
import os
import select
from contextlib import suppress

from errcontract.diagnostics import printable

_STDERR = 2
_SECONDS_TO_WAIT = 1
_is_read = True


def write(data: bytes) -> None:
    """Writes to standard error. What nobody takes is dropped, so that it holds up no call."""
    global _is_read
    with suppress(OSError):
        for start in range(0, len(data), select.PIPE_BUF):
            patience = _SECONDS_TO_WAIT if _is_read else 0
            _is_read = bool(select.select([], [_STDERR], [], patience)[1])
            if not _is_read:
                return
            os.write(_STDERR, data[start : start + select.PIPE_BUF])


def say(text: str) -> None:
    """Writes one line of the proxy's own."""
    write(f"errcontract: {printable(text)}\n".encode())


class Handler(logging.Handler):
    """Says a record without its traceback, which would show only the proxy's own code."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
