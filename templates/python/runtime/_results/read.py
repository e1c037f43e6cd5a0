"""The tolerant reader."""

from collections.abc import Mapping
from typing import Any, Literal

from .._envelope.raised import attached_envelope
from .._envelope.repair import amended, repair, without_retry
from .._envelope.roles import Envelope, wire
from .._envelope.unwrap import unwrap
from .._tables.contract import ROLES

Kind = Literal["ok", "empty", "error"]


class Reading:
    """What a result is. `error` is a valid envelope where `kind` is "error", and else None."""

    __slots__ = ("_set_aside", "error", "kind")

    def __init__(
        self, kind: Kind, error: Envelope | None = None, set_aside: dict[str, Any] | None = None
    ) -> None:
        self.kind, self.error, self._set_aside = kind, error, set_aside or {}

    def __repr__(self) -> str:
        return f"Reading(kind={self.kind!r}, error={self.error!r})"


def read(result: object) -> Reading:
    """Tells failure, empty result and data apart. It never raises.

    The result may be a dict, JSON text, an exception, or an SDK's result object or block.
    """
    try:
        return _read(result)
    except Exception:
        unreadable = wire(message="The result could not be read.")
        return Reading("error", repair(unreadable).envelope)


def _read(result: object) -> Reading:
    if isinstance(result, Reading):
        return result
    if isinstance(result, BaseException):
        envelope = attached_envelope(result)
        if envelope is None:
            from .._classify.causes import describe  # Slow to import, and a hook never needs it.

            envelope = describe(result, None)
        return Reading("error", *repair(envelope))
    found = unwrap(result)
    if found.failure is None:
        return Reading("empty" if _is_empty(found.data) else "ok")
    error, set_aside = repair(found.failure)
    if found.cut and ROLES.get("effect") not in error:  # The lost part may have warned of one.
        error = amended(error, effect="unknown") if "effect" in ROLES else without_retry(error)
    return Reading("error", error, set_aside)


def _is_empty(data: object) -> bool:
    if isinstance(data, Mapping) and "empty" in ROLES and data.get(ROLES["empty"]) is True:
        return True
    return data is None or (isinstance(data, str | list | tuple | set | Mapping) and not data)
