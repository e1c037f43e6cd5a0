"""Finds the envelope that an exception carries."""

from collections.abc import Mapping
from typing import Any


def attached_envelope(error: BaseException) -> Mapping[str, Any] | None:
    """The envelope of a ToolFailure, from this copy of the package or any other."""
    is_failure = any(kind.__name__ == "ToolFailure" for kind in type(error).__mro__)
    envelope = getattr(error, "envelope", None) if is_failure else None
    return envelope if isinstance(envelope, Mapping) else None
