"""Passes messages between the client and the server, and gives each request one answer."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from errcontract.proxy import log, messages
from errcontract.proxy.calls import ToolCalls
from errcontract.proxy.messages import Id, Message
from errcontract.proxy.pipes import MAX_LINE
from errcontract.proxy.tool_call import Connection

_OVERSIZED = f"is over the limit of {MAX_LINE >> 20} MB"


class Relay:
    """Hands what concerns a tool call to `calls`, and passes all else on as it came."""

    def __init__(self, connection: Connection, calls: ToolCalls) -> None:
        self._to_client, self._to_server = connection.to_client, connection.to_server
        self._unanswered, self._calls = connection.unanswered, calls
        # A tool call's task writes on the loop's next turn. So must we, to keep messages in order.
        self._soon = asyncio.get_running_loop().call_soon
        self._open: dict[Id, tuple[Id, object]] = {}
        """The id and method of each open request that is no tool call, by the server's id."""

    def from_client(self, line: bytes) -> None:
        message = messages.parse(line)
        if message.fault and message.id is not None:
            self._refuse(message, self._to_client, self._to_server)
        elif message.id is not None and message.method == "tools/call":
            self._call(message, message.id)
        elif message.method == "notifications/cancelled":
            self._cancel(message)
        elif message.id is not None and message.method is not None:
            self._request(message, message.id)
        else:
            for each in message.parts():
                if each.id is not None and each.method is not None:
                    self._open[each.id] = (each.id, each.method)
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
        for request, _ in self._open.values():
            self._to_client(messages.error(request, messages.CONNECTION_CLOSED, said))
        self._open.clear()
        await self._calls.abandon(said)

    def _call(self, request: Message, request_id: Id) -> None:
        if self._calls.is_open(request_id):
            said = "A request with this id is still open."
            self._soon(self._to_client, messages.error(request_id, messages.INVALID_REQUEST, said))
        elif isinstance(request.params.get("name"), str):
            self._calls.start(request_id, request)
        else:
            self._request(request, request_id)

    def _request(self, request: Message, request_id: Id) -> None:
        sent = self._unanswered.take(request_id)
        self._open[sent] = (request_id, request.method)
        self._soon(self._to_server, messages.with_id(request, sent))

    def _cancel(self, notice: Message) -> None:
        request = messages.as_id(notice.params.get("requestId"))
        sent = next((each for each, (own, _) in self._open.items() if own == request), None)
        if request is not None and self._calls.is_open(request):
            self._calls.cancel(request, notice)
        elif sent is not None:
            del self._open[sent]
            self._soon(self._to_server, messages.cancelling(notice, sent))
        else:
            self._soon(self._to_server, notice.line)

    def _noise(self, line: bytes) -> None:
        """Logs what is no message. If it was printed with no line end, an answer may follow it."""
        noise, start, rest = line.partition(b'{"')
        answer = messages.parse(start + rest)
        if answer.is_protocol() and answer.is_answer() and answer.id in self._unanswered:
            self._server_said(answer)
            line = noise + b"\n"
        log.write(line.decode(errors="replace").encode())

    def _server_said(self, message: Message) -> None:
        if message.is_answer() and message.id is not None:
            self._answered(message.id, message)
        elif message.fault:
            self._refuse(message, self._to_server, self._to_client)
        elif self._calls.observe(message):
            for each in message.parts():
                if each.is_answer() and each.id is not None:
                    self._open.pop(each.id, None)
            self._soon(self._to_client, message.line)

    def _answered(self, request: Id, answer: Message) -> None:
        """An answer that nobody waits for, being late or a second one, is dropped."""
        if isinstance(request, str) and request not in self._unanswered:
            with suppress(ValueError):  # Some servers quote a number, and the SDKs accept that.
                request = int(request)
        self._unanswered.release(request)
        if request not in self._open:
            self._calls.answered(request, answer)
            return
        own, method = self._open.pop(request)
        if answer.fault:
            self._refuse(answer._replace(members={"id": own}), self._to_server, self._to_client)
        else:
            if method == "tools/list":
                self._calls.learn(answer.members.get("result"))
            self._soon(self._to_client, messages.with_id(answer, own))

    def _refuse(
        self,
        message: Message,
        to_sender: Callable[[bytes], None],
        to_receiver: Callable[[bytes], None],
    ) -> None:
        """Drops a message that cannot be read, and tells whoever would otherwise wait for good."""
        log.say(f"refused a message that {message.fault}")
        if message.id is None:
            return
        if message.is_answer():
            said = f"The answer {message.fault}."
            self._soon(to_receiver, messages.error(message.id, messages.INTERNAL_ERROR, said))
        else:
            said = f"The request {message.fault}."
            self._soon(to_sender, messages.error(message.id, messages.INVALID_REQUEST, said))
