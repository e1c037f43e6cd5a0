"""The tolerant reader."""

from typing import Any, Literal, cast

from .._base.json_values import encode
from .._classify.matches import has_unflagged_match
from .._envelope.effects import with_unknown_effect
from .._envelope.raised import attached_envelope
from .._envelope.repair import Repaired, amended, repair, without_retry
from .._envelope.roles import Envelope, by_role, unchecked_by_role, wire
from .._envelope.tools import idempotence, is_opaque
from .._envelope.unwrap import Found, is_empty, unwrap
from .._tables.contract import ROLES

Kind = Literal["ok", "empty", "error"]


class Reading:
    """What a result is. `error` is a valid envelope where `kind` is "error", and else None."""

    __slots__ = ("_in_text", "_set_aside", "error", "kind")

    def __init__(
        self, kind: Kind, error: Envelope | None = None, set_aside: dict[str, Any] | None = None
    ) -> None:
        self.kind, self.error, self._set_aside = kind, error, set_aside or {}
        self._in_text = False
        """Whether the failure was found in text that nothing flagged, which may only quote one."""

    def __repr__(self) -> str:
        return f"Reading(kind={self.kind!r}, error={self.error!r})"


def read(result: object, *, tool: str | None = None) -> Reading:
    """Tells failure, empty result and data apart. It never raises.

    The result may be a dict, JSON text, an exception, or an SDK's result object or block. Name the
    `tool` that gave it, so that its `matches` and `opaque` are taken into account.
    """
    return read_for(result, tool, None)


def read_for(result: object, tool: str | None, idempotent: bool | None) -> Reading:
    """As `read`. `idempotent` overrules what the spec says of the tool."""
    kind = type(result)  # `isinstance` would wake a lazy object.
    if kind is Reading:
        return cast(Reading, result)
    try:
        if issubclass(kind, BaseException):
            return _raised(cast(BaseException, result), tool, idempotent)
        return _returned(result, tool, idempotent)
    except Exception:
        unreadable = wire(message="The failure could not be read.")
        return Reading("error", repair(unreadable).envelope)


def _raised(error: BaseException, tool: str | None, idempotent: bool | None) -> Reading:
    envelope = attached_envelope(error)
    if envelope is None:
        from .._classify.causes import describe  # Slow to import, and a hook never needs it.

        envelope = describe(error, tool, idempotent)
    return Reading("error", *repair(envelope))


def _returned(result: object, tool: str | None, idempotent: bool | None) -> Reading:
    opaque = is_opaque(tool)
    found = unwrap(result, opaque=opaque, skim=True)
    if found.failure is None and found.text and not opaque and has_unflagged_match(tool):
        from .._classify.prose import classify_unflagged

        if matched := classify_unflagged(found.text, tool, idempotent=idempotent):
            found = Found(matched, written=matched, in_text=True)
    if found.failure is None:
        return Reading("empty" if is_empty(found.data) else "ok")
    if found.structured:
        error, set_aside = repair(found.failure)
    else:
        error, set_aside = _classified(found.failure, found, tool, idempotent)
    if found.beside:
        error = _with_partial_results(error, found.beside)
    # The part that was lost may have warned of an effect, and what stands beside shows one.
    if found.beside or (found.cut and "effect" not in by_role(error)):
        error = with_unknown_effect(error, idempotence(tool, stated=idempotent))
    reading = Reading("error", error, set_aside)
    reading._in_text = found.in_text
    return reading


def _classified(
    failure: dict[str, Any], found: Found, tool: str | None, idempotent: bool | None
) -> Repaired:
    """The envelope for a failure that came without one, by what its text says."""
    from .._classify.prose import classify_prose  # Slow to import, and data never needs it.

    guess = classify_prose(found.text or "", tool, found.rpc_code, idempotent=idempotent)
    if guess is None:
        return repair(failure)
    claimed = unchecked_by_role(failure)
    # Where the text is a whole JSON object, the message in it says more.
    words = {} if claimed.get("message") == found.text else wire(message=claimed.get("message"))
    error, set_aside = repair(failure | guess | words)
    denies_retry = claimed.get("retryable", True) is not True
    return Repaired(without_retry(error) if denies_retry else error, set_aside)


def _with_partial_results(error: Envelope, members: dict[str, Any]) -> Envelope:
    """A failure that also has what its record said, which is often the id of what was made."""
    earlier = by_role(error).get("partial_results")
    if earlier is None:
        results: Any = members
    elif isinstance(earlier, dict) and earlier.keys().isdisjoint(members):
        results = earlier | members
    else:
        results = [*earlier, members] if isinstance(earlier, list) else [earlier, members]
    name = ROLES.get("partial_results", "partial_results")
    kept, set_aside = repair(error | {name: results})
    if name not in set_aside:
        return kept
    return amended(error, message=f"{by_role(error).get('message', '')} {encode(members)}".strip())
