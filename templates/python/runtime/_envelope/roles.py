"""An envelope's fields by role, whatever they are called on the wire."""

import math
from collections.abc import Mapping
from typing import Any, cast

from .._base.json_values import loose
from .._base.rows import RoleValues, Rule
from .._tables.contract import ENVELOPE, ROLES

Envelope = dict[str, Any]

FIELDS: Mapping[str, Rule] = ENVELOPE["properties"]
ROLE_OF = {name: role for role, name in ROLES.items() if role != "empty"}

_LONGEST_WAIT_S = 9e12  # In milliseconds, JavaScript can still count this exactly.
_SPELLINGS = {loose(name): name for name in FIELDS}


def by_role(envelope: Mapping[str, Any]) -> RoleValues:
    """The fields of a valid envelope by role. A wait in seconds is also given in milliseconds."""
    values = cast(RoleValues, unchecked_by_role(envelope))
    if "retry_after_s" in values:
        asked = math.ceil(round(min(values["retry_after_s"], _LONGEST_WAIT_S) * 1000, 3))
        values["retry_after_ms"] = max(asked, values.get("retry_after_ms", 0))
    return values


def unchecked_by_role(payload: Mapping[str, Any]) -> dict[str, Any]:
    """As `by_role`, for a payload whose values may be anything."""
    return {role: payload[name] for name, role in ROLE_OF.items() if name in payload}


def wire(**values: Any) -> dict[str, Any]:
    """Values under their wire names, without None or the roles that this contract lacks."""
    if "retry_after_s" in ROLES and values.get("retry_after_ms") is not None:
        values.setdefault("retry_after_s", _seconds(values["retry_after_ms"]))
    return {ROLES[r]: value for r, value in values.items() if r in ROLES and value is not None}


def _seconds(milliseconds: int) -> float:
    """Rounded up where the field takes no fraction, so that nobody comes back too early."""
    is_whole = milliseconds % 1000 == 0 or FIELDS[ROLES["retry_after_s"]]["type"] == "integer"
    return math.ceil(milliseconds / 1000) if is_whole else milliseconds / 1000


def respelled(payload: Mapping[Any, Any]) -> dict[Any, Any]:
    """A payload with other spellings of the envelope's keys, such as snake_case, put right."""
    result = {}
    for key, value in payload.items():
        if key not in FIELDS and isinstance(key, str):
            name = _SPELLINGS.get(loose(key))
            key = key if name is None or name in payload or name in result else name
        result[key] = value
    return result
