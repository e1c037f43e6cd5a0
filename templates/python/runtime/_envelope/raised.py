"""Finds the envelope that an exception carries."""

from collections.abc import Mapping
from typing import Any

from .._base.parse import json_or_text
from .outgoing import redact_envelope
from .roles import Envelope

_KEY = "errcontract.envelope"


def attached_envelope(error: BaseException) -> Mapping[str, Any] | None:
    """The envelope of a ToolFailure, from this copy of the package or any other."""
    base = next(
        (kind for kind in type(error).__mro__[::-1] if kind.__name__ == "ToolFailure"), None
    )
    if base is None:  # A task queue makes up a class where it cannot find the real one.
        return envelope_in_args(error.args)
    envelope = getattr(error, "envelope", None)
    if not isinstance(envelope, Mapping):
        return None
    redact = getattr(base, "_redact", None)
    if redact is redact_envelope:
        return envelope
    # Only its own contract knows which of its fields are sensitive. Release 0.1 has only `str`.
    redacted = redact(envelope) if redact else json_or_text(str(error))
    return redacted if isinstance(redacted, Mapping) else envelope


def as_args(envelope: Envelope) -> tuple[dict[str, Envelope]]:
    """An envelope as an exception's `args`. They are logged and stored, so it is redacted."""
    return ({_KEY: redact_envelope(envelope)},)


def envelope_in_args(args: object) -> Envelope | None:
    """The envelope that `as_args` put into an exception's `args`, if it did."""
    holder = args[0] if isinstance(args, tuple) and len(args) == 1 else None
    envelope = holder.get(_KEY) if isinstance(holder, dict) else None
    return envelope if isinstance(envelope, dict) else None
