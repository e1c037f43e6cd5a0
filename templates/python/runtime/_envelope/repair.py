"""Makes a valid envelope of anything near one."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._base.checks import checker
from .._base.json_values import as_text, clip, loose, to_json
from .._base.rows import Rule
from .._tables.contract import CATEGORIES, ENVELOPE, ERRORS, FALLBACK, ROLES
from .._tables.decisions import CAUTION, ROUTING_ROLES
from .policy import policy
from .roles import FIELDS, ROLE_OF, Envelope, by_role, respelled, wire
from .validate import rule_for, validate

UNREADABLE = "unreadable"
"""The key under which values that broke the contract are kept."""

_CHECKS = {name: checker(rule) for name, rule in FIELDS.items()}
_NO_MESSAGE = "The call failed without saying why."


class Repaired(NamedTuple):
    """A valid envelope, and what had to be taken out of it, by key."""

    envelope: Envelope
    set_aside: dict[str, Any]


def amended(envelope: Envelope, **changes: Any) -> Envelope:
    """A valid copy of an envelope with fields changed. None takes one out."""
    gone = [ROLES.get(role) for role, value in changes.items() if value is None]
    kept = {key: value for key, value in envelope.items() if key not in gone}
    return repair(kept | wire(**changes)).envelope


def without_retry(envelope: Envelope) -> Envelope:
    """An envelope that nobody will retry. Where no field can say so, the category does."""
    if "retryable" in ROLES:
        return envelope | wire(retryable=False)
    return as_fallback(envelope) if policy.invites_retry(by_role(envelope)) else envelope


def as_fallback(envelope: Envelope) -> Envelope:
    """The same failure in the fallback category, with its own named in the detail."""
    known = by_role(envelope)
    detail = known.get("category_detail", known.get("code", known["category"]))
    return amended(envelope, category=FALLBACK, category_detail=detail, code=None)


def repair(given: Mapping[Any, Any]) -> Repaired:
    """A valid envelope that keeps all it can. Doubt about how to route it rules out a retry."""
    if given.keys() <= FIELDS.keys() and ROLES["category"] in given and not validate(dict(given)):
        return Repaired(dict(given), {})
    payload = {
        key: value
        for key, value in to_json(respelled(given)).items()
        if value is not None or key not in FIELDS or not _CHECKS[key](None)
    }
    aside: dict[str, Any] = {}
    understood = _settle_category(payload, aside)
    for name in [name for name in payload if name in FIELDS and _CHECKS[name](payload[name])]:
        _mend(payload, name, aside)
    _settle_code(payload, aside)
    if ROLES.get("effect") in aside:
        payload |= wire(effect="unknown")
    for name in ENVELOPE.get("required", ()):
        if name not in payload:
            understood = understood and ROLE_OF.get(name) != "retryable"
            payload[name] = _filler(name, payload)
    if ENVELOPE.get("additionalProperties") is False:
        aside |= {key: payload.pop(key) for key in list(payload) if key not in FIELDS}
    elif aside and UNREADABLE not in FIELDS:
        earlier = payload.get(UNREADABLE)
        payload[UNREADABLE] = (earlier if isinstance(earlier, dict) else {}) | aside
    if not understood or any(ROLE_OF.get(name) in ROUTING_ROLES for name in aside):
        payload = without_retry(payload)
    return Repaired(payload, aside)


def _settle_category(payload: Envelope, aside: dict[str, Any]) -> bool:
    """Gives a payload a known category. Says whether it named any, itself or by its code."""
    name = ROLES["category"]
    claimed, code = payload.get(name), payload.get(ROLES.get("code", name))
    implied = ERRORS[code]["category"] if isinstance(code, str) and code in ERRORS else None
    if not isinstance(claimed, str):
        if claimed is not None:
            aside[name] = claimed
        payload[name] = implied or FALLBACK
        return implied is not None
    if claimed not in CATEGORIES:
        payload[name] = FALLBACK
        if "category_detail" in ROLES:
            detail = payload.get(ROLES["category_detail"])
            payload |= wire(category_detail=f"{claimed}: {as_text(detail)}" if detail else claimed)
        else:
            aside[name] = claimed
        return loose(claimed.strip()) not in ("", *map(loose, CATEGORIES))
    if implied and implied != claimed and caution(implied) >= caution(claimed):
        aside[name], payload[name] = claimed, implied
    return True


def caution(category: str) -> int:
    """The higher, the less that a category lets a caller do on its own."""
    return CAUTION.index(CATEGORIES[category]["recovery"])


def spec_status(envelope: Envelope) -> int:
    """The HTTP status that the spec gives a failure's code, or else its category."""
    code = envelope.get(ROLES["code"]) if ERRORS else None
    return (ERRORS[code] if code in ERRORS else CATEGORIES[envelope[ROLES["category"]]])["status"]


def _settle_code(payload: Envelope, aside: dict[str, Any]) -> None:
    """Keeps a known code only with its category and details, and supplies a required one."""
    if not ERRORS:
        return
    name, details = ROLES["code"], ROLES.get("details", "")
    category = payload[ROLES["category"]]
    error = ERRORS.get(payload.get(name, ""))
    if error and (error["category"] != category or not _details_fit(payload, aside)):
        aside[name] = payload.pop(name)
    if name not in payload and CATEGORIES[category]["code"]:
        payload[name] = CATEGORIES[category]["code"]
        if not _details_fit(payload, aside):
            aside |= {details: payload[details]} if details in payload else {}
            rule = ERRORS[payload[name]].get("details", {})
            required = rule.get("required", ())
            payload[details] = {key: rule["properties"][key].get("placeholder") for key in required}


def _details_fit(payload: Envelope, aside: dict[str, Any]) -> bool:
    """Whether the details suit the code, once any faulty optional ones are set aside."""
    code = payload[ROLES["code"]]
    if "details" not in ERRORS[code]:
        return True
    name = ROLES["details"]
    details, check = payload.get(name, {}), checker(rule_for(code)["properties"][name])
    faulty = {problem.path[0] for problem in check(details) or () if problem.path}
    sound = {key: value for key, value in details.items() if key not in faulty}
    if check(sound):
        return False
    if faulty:
        payload[name] = sound
        if lost := {
            key: details[key] for key in details if key in faulty and details[key] is not None
        }:
            aside[name] = lost
    return True


def _mend(payload: Envelope, name: str, aside: dict[str, Any]) -> None:
    """Replaces an invalid value with one that says the same, or else sets it aside."""
    value = payload[name]
    for other in _other_forms(ROLE_OF.get(name), value, FIELDS[name]):
        if not _CHECKS[name](other):
            payload[name] = other
            return
    aside[name] = payload.pop(name)


def _other_forms(role: str | None, value: Any, rule: Rule) -> Iterator[Any]:
    if role in ("message", "category_detail", "attempted_query"):
        text = as_text(value) or (_NO_MESSAGE if role == "message" else "")
        yield clip(text, rule.get("maxLength", len(text))).ljust(rule.get("minLength", 0))
    if role in ("attempted_query", "partial_results"):
        yield from ([value], {"value": value}, as_text(value))
    elif role == "alternatives":
        yield [value]
    elif role in ("retry_after_ms", "retry_after_s") and isinstance(value, float):
        yield math.ceil(value)
    elif role == "code" and type(value) is int:
        yield str(value)


def _filler(name: str, payload: Envelope) -> Any:
    """A value for a required field that was not given."""
    if ROLE_OF.get(name) == "message":
        text = next(_other_forms("message", "", FIELDS[name]))
        if not _CHECKS[name](text):
            return text
    # A problem document's `status` must be the one that it is sent with.
    if name == "status" and name not in ROLE_OF and not _CHECKS[name](spec_status(payload)):
        return spec_status(payload)
    return to_json(FIELDS[name]["placeholder"])
