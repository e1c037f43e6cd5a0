"""An envelope as the text that is sent: redacted, within the budget, routing fields first."""

from typing import Any

from .._base.json_values import encode, to_json
from .._base.rows import Rule
from .._base.truncation import fit_members
from .._envelope.outgoing import redact_envelope, sending_rule
from .._envelope.repair import amended, repair
from .._envelope.roles import FIELDS, ROLE_OF, Envelope, respelled
from .._tables.contract import POLICY, ROLES
from .._tables.decisions import ROUTING_ROLES
from .read import read

_ORDER = (*ROUTING_ROLES, "message", "category_detail", "omitted", "alternatives", "details")
_LAST = ("attempted_query", "partial_results")
_MAX_NAMED_CUTS = 8
_MAX_NAME_LENGTH = 40
_OTHER_KEYS = "*"


def dumps(envelope: object) -> str:
    """Valid JSON within the contract's `max_chars`, without secrets, and with cuts counted.

    It takes an envelope as a dict or a model, or a ToolFailure.
    """
    return encode(fitted(redact_envelope(as_envelope(envelope)), POLICY["max_chars"]))


def fitted(envelope: Envelope, budget: int) -> Envelope:
    """An envelope in the order in which it is sent, and cut until its JSON is within a budget."""
    whole, rule = _ordered(envelope), sending_rule(envelope)
    sent, room = whole, budget
    size = len(encode(sent))
    while size > budget and room > 0:
        sent = _ordered(_cut(whole, room, rule))
        size = len(encode(sent))
        room -= max(size - budget, 16)  # Saying what was cut takes room too.
    return sent


def as_envelope(value: object) -> Envelope:
    """The valid envelope of something that the caller says is one."""
    error = read(value).error
    if error is not None:
        return error
    fields = to_json(value)
    if not isinstance(fields, dict) or respelled(fields).get(ROLES.get("flag")) is False:
        raise ValueError("this is not a failure, so it has no envelope")
    return repair(fields).envelope


def _ordered(envelope: Envelope) -> Envelope:
    def place(name: str) -> int:
        role = ROLE_OF.get(name)
        return _ORDER.index(role) if role in _ORDER else len(_ORDER) + (role in _LAST)

    return {name: envelope[name] for name in sorted(envelope, key=place)}


def _cut(whole: Envelope, room: int, rule: Rule) -> Envelope:
    rest = dict(whole)
    counts: dict[str, Any] = rest.pop(ROLES["omitted"], {}) if "omitted" in ROLES else {}
    kept, cuts = fit_members(rest, room, rule)
    omitted: dict[str, int] = {}
    for name, count in sorted(
        [*counts.items(), *cuts.items()], key=lambda c: (c[0] not in FIELDS, c[0])
    ):
        crowded = len(omitted) >= _MAX_NAMED_CUTS or len(name) > _MAX_NAME_LENGTH
        name = _OTHER_KEYS if crowded and name not in FIELDS and name not in omitted else name
        omitted[name] = omitted.get(name, 0) + count
    if "omitted" in ROLES:
        return kept | {ROLES["omitted"]: omitted}
    notice = ", ".join(f"{name} {count}" for name, count in omitted.items())
    return amended(kept, message=f"{kept.get(ROLES['message'], '')} [cut to fit: {notice}]")
