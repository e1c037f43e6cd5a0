"""What the runtime would decide, from its own decision function, for the docs and for `diff`."""

from typing import NamedTuple

from errcontract import embedded
from errcontract.contract import Contract, Effect, Json, Role
from errcontract.knowledge.decisions import CHECK_FIRST, REASONS
from errcontract.views import tables


class Outcome(NamedTuple):
    """An action and why. `guard` names the guard that forced it, if one did."""

    action: str
    reason: str
    guard: str | None


class Decisions:
    """Decisions on a first failure, raised with the spec's defaults unless told otherwise."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._roles = {each.role for each in contract.envelope.fields}
        rows, policy = tables.policy_tables(contract), embedded.base().Policy
        self._policy = policy(
            rows["CATEGORIES"], rows["GUARDS"], rows["POLICY"], REASONS, CHECK_FIRST
        )
        self._guards_at: dict[tuple[str | None, str | None], list[int]] = {}
        for index, guard in enumerate(contract.guards):
            self._guards_at.setdefault((guard.tool, guard.code), []).append(index)
        self._known: dict[tuple[object, ...], Outcome] = {}

    def idempotence(self, tool: str | None, *, keyed: bool = False) -> bool | None:
        """Whether the spec makes a call of a tool idempotent, or None if it does not say."""
        declared = self._contract.tools.get(tool or "")
        if declared and declared.idempotency_key:
            return keyed or bool(declared.idempotent)
        if declared and declared.idempotent is not None:
            return declared.idempotent
        return False if tool and self._contract.policy.undeclared == "unsafe" else None

    def for_code(self, tool: str | None, code: str, *, keyed: bool = False) -> Outcome:
        """The decision on an error of the catalog."""
        error = self._contract.errors[code]
        return self.for_failure(
            tool,
            error.category,
            code=code,
            retryable=error.retryable,
            effect=error.effect,
            alternatives=bool(error.alternatives),
            keyed=keyed,
        )

    def for_failure(
        self,
        tool: str | None,
        category: str,
        *,
        code: str | None = None,
        retryable: bool | None = None,
        effect: Effect | None = None,
        alternatives: bool = False,
        keyed: bool = False,
    ) -> Outcome:
        """The decision on a failure of a category. What the envelope cannot carry is ignored.

        A call is `keyed` if it carries its tool's idempotency key.
        """
        idempotent = self.idempotence(tool, keyed=keyed)
        keys = {(tool, code), (tool, None), (None, code), (None, None)}
        indexes = sorted(index for key in keys for index in self._guards_at.get(key, ()))
        nearby = self._policy._replace(guards=[self._policy.guards[index] for index in indexes])
        guard = nearby.guard([tool] if tool else [], [category], [code])
        name = guard["name"] if guard else None
        key = (idempotent, name, category, retryable, effect, alternatives)
        if key not in self._known:
            given: dict[Role, Json] = {
                "category": category,
                "retryable": retryable,
                "effect": effect,
                "alternatives": alternatives,
            }
            failure: Json = {
                role: v for role, v in given.items() if role in self._roles and v is not None
            }
            if effect == "unknown":  # With no field for it, the runtime acts on it all the same.
                failure["effect"] = effect
            decision = self._policy.decide(failure, idempotent, guard)
            self._known[key] = Outcome(decision.action, decision.reason, name)
        return self._known[key]
