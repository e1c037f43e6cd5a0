"""Rules for what a spec says about repeating a call, apart from `idempotent` itself."""

from collections.abc import Iterator

from errcontract.contract import Contract, Tool
from errcontract.evolution.rules import Change


def repeat_changes(old: Contract, new: Contract) -> Iterator[Change]:
    """Changes to keys, aliases, checks and `policy.undeclared`."""
    before, after = old.policy.undeclared, new.policy.undeclared
    if before != after:
        rule = "repeat-allowed" if after == "safe" else "idempotency-dropped"
        yield Change(
            rule, new.policy.at, f"undeclared tools were {before} to repeat, and are now {after}"
        )
    guarded = {guard.tool for guard in old.guards}
    for name, tool in new.tools.items():
        if name not in old.tools:
            continue
        for rule, what in (
            *_of_key(old.tools[name], tool),
            *_of_aliases(old.tools[name], tool, is_guarded=name in guarded),
            *_of_checks(old.tools[name], tool),
            *_of_opaque(old.tools[name], tool),
        ):
            yield Change(rule, tool.at, f"the tool {name} {what}")


def _of_key(old: Tool, new: Tool) -> Iterator[tuple[str, str]]:
    if old.idempotency_key == new.idempotency_key:
        return
    if new.idempotency_key:
        rule = "setting-changed" if old.idempotent else "repeat-allowed"
        yield rule, f"is now repeated when a call has the key {new.idempotency_key}"
    if old.idempotency_key:
        rule = "setting-changed" if new.idempotent else "idempotency-dropped"
        yield rule, f"no longer takes {old.idempotency_key} as its idempotency key"


def _of_aliases(old: Tool, new: Tool, *, is_guarded: bool) -> Iterator[tuple[str, str]]:
    if added := sorted({*new.aliases} - {*old.aliases}):
        is_repeated = new.idempotent or new.idempotency_key
        rule = "repeat-allowed" if is_repeated else "setting-changed"
        yield rule, f"is now also known as {', '.join(added)}"
    if removed := sorted({*old.aliases} - {*new.aliases}):
        rule = "repeat-allowed" if old.idempotent is False else "setting-changed"
        yield (
            "guard-weakened" if is_guarded else rule,
            f"is no longer known as {', '.join(removed)}",
        )


def _of_checks(old: Tool, new: Tool) -> Iterator[tuple[str, str]]:
    """With no list, any other tool lifts the hold on a repeat, so a first list is stricter."""
    before, after = {*old.check_with}, {*new.check_with}
    if before != after:
        is_looser = bool(before) and (not after or bool(after - before))
        listed = [", ".join(sorted(each)) or "any other tool" for each in (before, after)]
        what = f"was checked with {listed[0]}, and is now checked with {listed[1]}"
        yield "repeat-allowed" if is_looser else "setting-changed", what


def _of_opaque(old: Tool, new: Tool) -> Iterator[tuple[str, str]]:
    if new.opaque and not old.opaque:
        yield "classification-changed", "is now opaque, so its unflagged results are always data"
    elif old.opaque and not new.opaque:
        yield "repeat-allowed", "is no longer opaque, so a result may be read as a failure to retry"
