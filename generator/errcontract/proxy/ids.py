"""The ids under which the server gets the client's requests."""

import secrets

from errcontract.proxy.messages import Id

_MOST_KEPT = 10_000


class UnansweredIds:
    """The ids that the server may yet answer, even where their requests were given up.

    If another request went out under such an id, a late answer would pass for its own.
    """

    def __init__(self) -> None:
        self._ids: dict[Id, None] = {}

    def __contains__(self, sent: object) -> bool:
        return sent in self._ids

    def take(self, wanted: Id | None = None) -> Id:
        """The wanted id if it is free, or else a random one, which cannot be the client's."""
        sent = f"proxy-{secrets.token_hex(8)}" if wanted is None or wanted in self else wanted
        self._ids[sent] = None
        if len(self._ids) > _MOST_KEPT:  # Most cancelled requests are never answered.
            del self._ids[next(iter(self._ids))]
        return sent

    def release(self, sent: Id) -> None:
        """Notes that the server has answered."""
        self._ids.pop(sent, None)
