"""Finds the guard of the spec that a failure trips."""

from collections.abc import Mapping
from typing import Any

from .._base.json_values import loose
from .._base.rows import Guard
from .._tables.contract import CATEGORIES, ERRORS, ROLES
from .policy import policy
from .repair import UNREADABLE
from .roles import Envelope, unchecked_by_role
from .tools import possible_names


def guard_for(
    envelope: Envelope, tool: str | None, set_aside: Mapping[str, Any] | None = None
) -> Guard | None:
    """The guard that a failure trips, by any category or code that it claimed or implies.

    `set_aside` holds the values that were taken out of the envelope to make it valid.
    """
    if not policy.guards:
        return None
    claims = [envelope, set_aside, envelope.get(UNREADABLE)]
    claimed = [unchecked_by_role(each) for each in claims if isinstance(each, dict)]
    codes = [each["code"] for each in claimed if isinstance(each.get("code"), str)]
    names = [each.get("category") for each in claimed]
    names += [ERRORS[code]["category"] for code in codes if code in ERRORS]
    categories = [name for name in names if isinstance(name, str)]
    # A category in other capitals reads as unknown, and its name moves to the detail.
    detail = str(envelope.get(ROLES.get("category_detail", ""), "")).partition(":")[0]
    misspelt = [loose(name.strip()) for name in (*categories, detail) if name not in CATEGORIES]
    categories += [name for name in CATEGORIES if loose(name) in misspelt]
    return policy.guard(possible_names(tool), categories, codes)
