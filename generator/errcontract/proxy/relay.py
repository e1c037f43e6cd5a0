"""Passes messages between the client and the server, and gives each request one answer."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress

from errcontract.proxy import messages
from errcontract.proxy.calls import ToolCalls
from errcontract.proxy.messages import Id, Message
from errcontract.proxy.pipes import MAX_LINE

_OVERSIZED = f"is over the limit of {MAX_LINE >> 20} MB"


class Relay:
    """Hands what concerns a tool call to `calls`, and passes all else on as it came."""

    def __init__(
        self,
        to_client: Callable[[bytes], None],
        to_server: Callable[[bytes], None],
        calls: ToolCalls,
    ) -> None:
        self._to_client, self._to_server, self._calls = to_client, to_server, calls
        # A tool call's task writes on the loop's next turn. So must we, to keep messages in order.
        self._soon = asyncio.get_running_loop().call_soon
        self._methods: dict[Id, object] = {}
        """The client's open requests, other than tool calls."""

    def from_client(self, line: bytes) -> None:
        message = messages.parse(line)
        if message.fault and message.id is not None:
            self._refuse(message, self._to_client, self._to_server)
        elif message.id is not None and message.method == "tools/call":
            self._call(message, message.id)
        elif message.method == "notifications/cancelled":
            self._cancel(message)
        else:
            for each in message.parts():
                if each.id is not None and each.method is not None:
                    self._methods[each.id] = each.method
            self._soon(self._to_server, line)

    def oversized_from_client(self, ends: bytes) -> None:
        self._refuse(messages.outline(ends, _OVERSIZED), self._to_client, self._to_server)

    def from_server(self, line: bytes) -> None:
        is_whole = line.endswith(b"\n")
        message = messages.parse(line if is_whole else line + b"\n")
        if not message.is_protocol():
            self._noise(message.line)
        elif is_whole or not message.fault:  # Else the server died as it wrote.
            self._server_said(message)

    def oversized_from_server(self, ends: bytes) -> None:
        self._server_said(messages.outline(ends, _OVERSIZED))

    async def server_ended(self, how: str) -> None:
        """Answers every open request, as the server never will."""
        said = f"The server {how} before it answered."
        for request in self._methods:
            self._to_client(messages.error(request, messages.CONNECTION_CLOSED, said))
        self._methods.clear()
        await self._calls.abandon(said)

    def _call(self, request: Message, request_id: Id) -> None:
        if self._calls.is_open(request_id):
            said = "A request with this id is still open."
            self._soon(self._to_client, messages.error(request_id, messages.INVALID_REQUEST, said))
        elif isinstance(request.params.get("name"), str):
            self._calls.start(request_id, request)
        else:
            self._methods[request_id] = request.method
            self._soon(self._to_server, request.line)

    def _cancel(self, notice: Message) -> None:
        request = messages.as_id(notice.params.get("requestId"))
        if request is not None:
            if self._calls.is_open(request):
                self._calls.cancel(request, notice)
                return
            self._methods.pop(request, None)
        self._soon(self._to_server, notice.line)

    def _noise(self, line: bytes) -> None:
        """Logs what is no message. If it was printed with no line end, an answer may follow it."""
        noise, start, rest = line.partition(b'{"')
        answer = messages.parse(start + rest)
        if answer.is_protocol() and answer.is_answer() and self._awaits(answer.id):
            self._server_said(answer)
            line = noise + b"\n"
        print(line.decode(errors="replace"), end="", file=sys.stderr)

    def _awaits(self, request: Id | None) -> bool:
        return request in self._methods or self._calls.awaits(request)

    def _server_said(self, message: Message) -> None:
        if message.is_answer() and message.id is not None:
            self._answered(message.id, message)
        elif message.fault:
            self._refuse(message, self._to_server, self._to_client)
        elif self._calls.observe(message):
            for each in message.parts():
                if each.is_answer() and each.id is not None:
                    self._methods.pop(each.id, None)
            self._soon(self._to_client, message.line)

    def _answered(self, request: Id, answer: Message) -> None:
        """An answer that nobody waits for, being late or a second one, is dropped."""
        if isinstance(request, str) and not self._awaits(request):
            with suppress(ValueError):  # Some servers quote a number, and the SDKs accept that.
                request = int(request)
        method = self._methods.pop(request, None)
        if method is None:
            self._calls.answered(request, answer)
        elif answer.fault:
            self._refuse(answer, self._to_server, self._to_client)
        else:
            if method == "tools/list":
                self._calls.learn(answer.members.get("result"))
            self._soon(self._to_client, answer.line)

    def _refuse(
        self,
        message: Message,
        to_sender: Callable[[bytes], None],
        to_receiver: Callable[[bytes], None],
    ) -> None:
        """Drops a message that cannot be read, and tells whoever would otherwise wait for good."""
        print(f"errcontract: refused a message that {message.fault}", file=sys.stderr)
        if message.id is None:
            return
        if message.is_answer():
            said = f"The answer {message.fault}."
            self._soon(to_receiver, messages.error(message.id, messages.INTERNAL_ERROR, said))
        else:
            said = f"The request {message.fault}."
            self._soon(to_sender, messages.error(message.id, messages.INVALID_REQUEST, said))
