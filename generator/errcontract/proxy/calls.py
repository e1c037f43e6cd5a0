"""The open tool calls, and what the server's other messages mean for them."""

import asyncio

from errcontract.contract import Json
from errcontract.proxy import messages
from errcontract.proxy.messages import Id, Message
from errcontract.proxy.tool_call import Connection, ToolCall

_ASKS_THE_USER = ("elicitation/create", "sampling/createMessage")


class ToolCalls:
    """Starts each call, and finds the one that an answer or a notification is for."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._open: dict[Id, ToolCall] = {}

    def is_open(self, request: Id) -> bool:
        """Whether the client is waiting for a call with this id."""
        return request in self._open and not self._open[request].task.done()

    def start(self, request_id: Id, request: Message) -> None:
        call = self._open[request_id] = ToolCall(self._connection, request_id, request)

        def forget(_: object) -> None:
            if self._open.get(request_id) is call:
                del self._open[request_id]

        call.task.add_done_callback(forget)

    def cancel(self, request: Id, notice: Message) -> None:
        self._open.pop(request).cancel(notice)

    def answered(self, attempt: Id, answer: Message) -> None:
        awaited = self._connection.awaited.pop(attempt, None)
        if awaited is not None and not awaited.done():
            awaited.set_result(answer)

    def learn(self, listing: Json) -> None:
        """Notes the tools on one page of `tools/list`."""
        tools = messages.as_object(listing).get("tools")
        for tool in map(messages.as_object, tools if isinstance(tools, list) else ()):
            if isinstance(tool.get("name"), str):
                self._connection.listed[tool["name"]] = tool

    def observe(self, message: Message) -> bool:
        """Takes in a request or a notification of the server's. Says whether to relay it."""
        if message.method in _ASKS_THE_USER:
            self.never_repeat()  # Such a request does not say which call it is for.
        elif message.method == "notifications/tools/list_changed":
            for tool in self._connection.listed.values():
                tool.pop("annotations", None)
        elif message.method == "notifications/progress":
            token = messages.as_id(message.params.get("progressToken"))
            for call in self._open.values():
                if token is not None and call.progress_token == token:
                    return call.passes_progress(message.params.get("progress"))
        return True

    def never_repeat(self) -> None:
        """Makes the current attempt of each open call its last."""
        for call in self._open.values():
            call.never_repeat()

    async def abandon(self, reason: str) -> None:
        """Fails every open call."""
        calls = list(self._open.values())
        for call in calls:
            call.abandon(reason)
        await asyncio.gather(*(call.task for call in calls), return_exceptions=True)
