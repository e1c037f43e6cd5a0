"""The decision, as a pure function of a failure's fields and the contract's tables."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from .rows import Budgets, Category, Guard, RoleValues

Action = Literal["proceed", "retry", "revise", "reroute", "escalate"]


class Decision(NamedTuple):
    """What to do next, how long to wait before a retry, and why."""

    action: Action
    wait_ms: int
    reason: str


def repeat_is_safe(effect: str | None, idempotent: bool | None) -> bool:
    """Whether calling again cannot repeat a side effect."""
    if idempotent or effect == "none":
        return True
    return idempotent is None and effect is None


class Policy(NamedTuple):
    """The categories, guards and budgets of a contract, and the reasons that a decision gives."""

    categories: Mapping[str, Category]
    guards: Sequence[Guard]
    budgets: Budgets
    reasons: Mapping[str, str]
    check_first: str
    """The sentence with which a failure says that its call is not safe to make again."""

    def guard(self, tools: Sequence[str], categories: list[Any], codes: list[Any]) -> Guard | None:
        """The first guard that fits any of a failure's possible tools, categories and codes."""
        for guard in self.guards:
            if (
                guard["tool"] in (None, *tools)
                and guard["category"] in (None, *categories)
                and guard["code"] in (None, *codes)
            ):
                return guard
        return None

    def invites_retry(self, failure: RoleValues) -> bool:
        """Whether a failure is of a kind that is retried, budgets and safety aside."""
        category = self.categories[failure["category"]]
        retryable = failure.get("retryable", category["retryable"])
        return category["recovery"] == "retry" and bool(retryable)

    def asks_for_revision(self, failure: RoleValues) -> bool:
        """Whether a failure is of a kind that is revised, budgets and safety aside."""
        return self.categories[failure["category"]]["recovery"] == "revise"

    def must_check_first(self, failure: RoleValues, idempotent: bool | None) -> bool:
        """Whether making the call again, as it was or revised, could repeat a side effect."""
        if self.check_first in failure.get("message", ""):
            return True  # Whoever ran the call knew more of it than the spec does.
        effect = failure.get("effect")
        if self.invites_retry(failure):
            return not repeat_is_safe(effect, idempotent)
        recovery = self.categories[failure["category"]]["recovery"]
        return recovery in ("retry", "revise") and idempotent is False and effect == "unknown"

    def decide(self, failure: RoleValues, idempotent: bool | None, guard: Guard | None) -> Decision:
        """The decision on a failure, from its fields by role."""
        if guard:
            return _escalate(guard["reason"])
        recovery = self.categories[failure["category"]]["recovery"]
        if recovery == "escalate":
            return _escalate(self.reasons["category_escalates"].format_map(failure))
        if recovery == "reroute":
            if failure.get("alternatives"):
                return Decision("reroute", 0, self.reasons["reroute"])
            return _escalate(self.reasons["no_alternative"])
        if self.must_check_first(failure, idempotent):
            return _escalate(self.reasons["not_safe"])
        if recovery == "revise":
            if failure.get("attempts", 1) <= self.budgets["revisions"]:
                return Decision("revise", 0, self.reasons["revise"])
            return _escalate(self.reasons["revisions_spent"])
        return self._retry(failure)

    def _retry(self, failure: RoleValues) -> Decision:
        attempts, least = int(failure.get("attempts", 1)), int(failure.get("retry_after_ms", 0))
        if not self.invites_retry(failure):
            return _escalate(self.reasons["not_retryable"])
        if attempts >= self.budgets["attempts"]:
            return _escalate(self.reasons["attempts_spent"])
        if least > self.budgets["deadline_ms"]:
            return _escalate(self.reasons["past_deadline"])
        return Decision("retry", max(least, self.backoff_ms(attempts)), self.reasons["retry"])

    def backoff_ms(self, attempts: int) -> int:
        """The longest wait of our own choosing after a number of attempts."""
        doubled = self.budgets["backoff_initial_ms"] << min(attempts - 1, 53)
        return min(doubled, self.budgets["backoff_max_ms"], self.budgets["deadline_ms"])


def _escalate(reason: str) -> Decision:
    return Decision("escalate", 0, reason)
