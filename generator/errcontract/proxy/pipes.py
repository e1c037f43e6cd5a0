"""Reads and writes lines on file descriptors, without ever holding up the event loop."""

import asyncio
import os
from collections.abc import Callable

MAX_LINE = 64 * 2**20
_CHUNK = 2**16
_EDGE = 2**12


class LineReader:
    """Hands each line, with its line end, to `on_line`. Only the last may have none.

    A line over the limit is not kept: `on_oversized` gets only its two ends.
    """

    def __init__(
        self, fd: int, on_line: Callable[[bytes], None], on_oversized: Callable[[bytes], None]
    ) -> None:
        self._fd, self._on_line, self._on_oversized = fd, on_line, on_oversized
        self._loop = asyncio.get_running_loop()
        self._unfinished = bytearray()
        self._oversized = False
        self.ended: asyncio.Future[None] = self._loop.create_future()
        self.resume()

    def pause(self) -> None:
        self._loop.remove_reader(self._fd)

    def resume(self) -> None:
        if not self.ended.done():
            self._loop.add_reader(self._fd, self._read)

    def _read(self) -> None:
        try:
            chunk = os.read(self._fd, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            chunk = b""
        if not chunk:
            self.pause()
            self._finish_line()
            self.ended.set_result(None)
            return
        *line_ends, rest = chunk.split(b"\n")
        for piece in line_ends:
            self._add(piece + b"\n")
            self._finish_line()
        self._add(rest)

    def _add(self, piece: bytes) -> None:
        self._unfinished += piece
        if self._oversized or len(self._unfinished) > MAX_LINE:
            self._oversized = True
            del self._unfinished[_EDGE:-_EDGE]

    def _finish_line(self) -> None:
        if not self._unfinished:
            return
        deliver = self._on_oversized if self._oversized else self._on_line
        line = bytes(self._unfinished)
        self._unfinished.clear()
        self._oversized = False
        deliver(line)


class Writer:
    """Writes what the other end will take now, and keeps the rest until it takes more.

    `source` is paused while the backlog is over the limit of a line, which bounds the memory.
    """

    def __init__(self, fd: int) -> None:
        os.set_blocking(fd, False)
        self._fd = fd
        self._loop = asyncio.get_running_loop()
        self._backlog = bytearray()
        self._drained = asyncio.Event()
        self.source: LineReader | None = None
        self.broken: asyncio.Future[None] = self._loop.create_future()

    def write(self, line: bytes) -> None:
        """Sends a line. If the other end has gone, the line is dropped."""
        if self.broken.done():
            return
        if self._backlog:
            self._backlog += line
        elif (sent := self._send(line)) < len(line):
            self._backlog += memoryview(line)[sent:]
            self._drained.clear()
            self._loop.add_writer(self._fd, self._send_backlog)
        if self.source and len(self._backlog) > MAX_LINE:
            self.source.pause()

    async def drain(self) -> None:
        """Waits until all that was written has been taken."""
        if self._backlog:
            await self._drained.wait()

    def stop(self) -> None:
        """Drops the backlog and all later lines, so that the descriptor may be closed."""
        if not self.broken.done():
            self.broken.set_result(None)
        self._backlog.clear()
        self._loop.remove_writer(self._fd)

    def _send(self, data: bytes | bytearray) -> int:
        try:
            return os.write(self._fd, data)
        except BlockingIOError:
            return 0
        except OSError:
            self.broken.set_result(None)
            return len(data)

    def _send_backlog(self) -> None:
        del self._backlog[: self._send(self._backlog)]
        if not self._backlog:
            self._loop.remove_writer(self._fd)
            self._drained.set()
            if self.source:
                self.source.resume()
