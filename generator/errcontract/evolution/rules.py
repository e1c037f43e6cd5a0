"""Every rule of `diff`: how grave it is, whom it breaks, and which side to deploy first."""

import json
from typing import Literal, NamedTuple

from errcontract.contract import Json, Position
from errcontract.diagnostics import Finding, Severity

Bump = Literal["none", "patch", "minor", "major"]
_MAX_SHOWN = 600


class Impact(NamedTuple):
    """What a kind of change does to those who use the contract."""

    severity: Severity
    bump: Bump
    breaks: tuple[str, ...] = ()
    deploy_first: Literal["readers", "writers", "both", "either"] = "either"


_OLD_READERS = Impact("error", "major", ("old readers",), "readers")
_OLD_WRITERS = Impact("error", "major", ("old writers",), "writers")
_BOTH_SIDES = Impact("error", "major", ("old readers", "old writers"), "both")
_CODE = Impact("error", "major", ("code using generated names",))
_GONE = Impact("error", "major", (*_OLD_WRITERS.breaks, *_CODE.breaks), "writers")
_CAUTION = Impact("warning", "minor")
_ADDITION = Impact("note", "minor")

RULES = {
    "required-field-added": _OLD_WRITERS,
    "required-field-removed": _OLD_READERS,
    "field-made-required": _OLD_WRITERS,
    "field-made-optional": _OLD_READERS,
    "closed-field-added": _OLD_READERS,
    "closed-field-removed": _OLD_WRITERS,
    "wire-name-changed": _BOTH_SIDES,
    "role-changed": _BOTH_SIDES,
    "type-narrowed": _OLD_WRITERS,
    "type-widened": _OLD_READERS,
    "enum-narrowed": _OLD_WRITERS,
    "enum-widened": _OLD_READERS,
    "bound-narrowed": _OLD_WRITERS,
    "bound-widened": _OLD_READERS,
    "object-closed": _OLD_WRITERS,
    "object-opened": _OLD_READERS,
    "pattern-changed": _BOTH_SIDES,
    "schema-changed": _BOTH_SIDES,
    "default-changed": _OLD_WRITERS,
    "status-changed": _OLD_READERS,
    "code-removed": _GONE,
    "code-moved": _BOTH_SIDES,
    "category-removed": _GONE,
    "category-without-fallback": _OLD_READERS,
    "tool-removed": _GONE,
    "payload-removed": _CODE,
    "name-changed": _CODE,
    "newly-retried": _OLD_WRITERS,
    "repeat-allowed": _OLD_WRITERS,
    "idempotency-dropped": _OLD_READERS,
    "recovery-changed": _OLD_READERS,
    "guard-weakened": _OLD_WRITERS,
    "sensitive-dropped": _OLD_READERS,
    "category-added": _CAUTION._replace(deploy_first="readers"),
    "catalog-started": _CAUTION._replace(deploy_first="writers"),
    "optional-field-removed": _CAUTION,
    "classification-changed": _CAUTION,
    "budget-changed": _CAUTION,
    "deprecated": _CAUTION,
    "spec-added": _CAUTION,
    "optional-field-added": _ADDITION,
    "code-added": _ADDITION._replace(deploy_first="readers"),
    "tool-added": _ADDITION._replace(deploy_first="readers"),
    "payload-added": _ADDITION,
    "guard-added": _ADDITION,
    "sensitive-added": _ADDITION,
    "setting-changed": _ADDITION,
    "wording-changed": Impact("note", "patch"),
}
_ORDER_ADVICE = {
    "readers": "deploy readers first",
    "writers": "deploy writers first",
    "both": "deploy both sides together",
    "either": "either side may be deployed first",
}


class Witness(NamedTuple):
    """A payload that one version accepts and the other refuses.

    `of` is "error", "success", or the path of a tool's schema, as in "tools.search.input".
    """

    of: str
    payload: Json
    accepted_by: Literal["old", "new"]


class Change(NamedTuple):
    """One difference between two contracts."""

    rule: str
    at: Position
    message: str
    witness: Witness | None = None

    @property
    def impact(self) -> Impact:
        """What the rule says of it."""
        return RULES[self.rule]

    def finding(self, *, accepted: bool) -> Finding:
        """The change as it is reported. A break that is `accepted` is only a warning."""
        severity, bump, breaks, first = self.impact
        facts: dict[str, Json] = {"breaks": list(breaks), "deploy_first": first, "bump": bump}
        advice = [f"breaks {' and '.join(breaks)}"] if breaks else []
        advice += [_ORDER_ADVICE[first]] if breaks or first != "either" else []
        if self.witness:
            of, payload, side = self.witness
            facts |= {"payload": payload, "payload_of": of, "accepted_by": side}
            text = json.dumps(payload, ensure_ascii=False)
            shown = text if len(text) <= _MAX_SHOWN else "a long payload: see --format json"
            advice.append(f"only the {side} version accepts {shown}")
        severity = "warning" if breaks and accepted else severity
        return Finding(self.rule, severity, self.message, self.at, "; ".join(advice), facts)
