"""Keeps the work that a call had finished when it fails or is cut short."""

from weakref import WeakKeyDictionary, ref

from .._base.json_values import to_json
from .._envelope.effects import states_its_effect
from .._envelope.repair import amended
from .._envelope.roles import Envelope, by_role
from .scope import Scope, own_scope

_last_noted_within: "WeakKeyDictionary[Scope, ref[Scope]]" = WeakKeyDictionary()
"""For each call, the call directly within it that holds the latest checkpoint, however deep."""


def checkpoint(partial_results: object) -> None:
    """Notes the work done so far. A failure or timeout of this call or branch carries the last.

        for order in orders:
            paid.append(pay(order))
            checkpoint(paid)

    It takes a copy. Outside `recover`, `gather` and the adapters it does nothing.
    """
    scope = own_scope()  # A thread that has outlived its call speaks for no other.
    if scope is None:
        return
    scope.checkpoint = to_json(partial_results)
    for each in scope.outwards():
        if each.outer is not None:
            _last_noted_within[each.outer] = ref(each)


def with_checkpoint(envelope: Envelope, scope: Scope, *, from_within: bool) -> Envelope:
    """A failure with a call's last checkpoint, unless the call itself gave partial results.

    A failure `from_within` is that of an inner call, whose results are not this call's.
    """
    failure, done = by_role(envelope), scope.checkpoint
    if done is None and "partial_results" not in failure:
        done = _of_inner_call(scope)
    if done is None or ("partial_results" in failure and not from_within):
        return envelope
    # As when a failure is raised with partial results, they outrank its code's `effect: none`.
    effect = failure.get("effect") if states_its_effect(failure) or not done else None
    return amended(envelope, partial_results=done, effect=effect)


def _of_inner_call(scope: Scope) -> object:
    """The last checkpoint of the outermost call that did not finish and has one."""
    inner = _unfinished(scope)
    while inner is not None and inner.checkpoint is None:
        inner = _unfinished(inner)
    return None if inner is None else inner.checkpoint


def _unfinished(scope: Scope) -> Scope | None:
    """The call within this one that was cancelled, or that runs on in a thread."""
    noted = _last_noted_within.get(scope)
    inner = None if noted is None else noted()
    return inner if inner is not None and inner.running else scope.cut_short
