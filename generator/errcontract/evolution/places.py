"""A value of a payload, as two versions have it."""

from collections.abc import Iterable
from typing import NamedTuple

from errcontract.contract import Json
from errcontract.evolution.nodes import Node
from errcontract.evolution.rules import Change, Witness
from errcontract.evolution.witnesses import Side, Steps, Subject, accepts, probes


class Place(NamedTuple):
    """`label` names it in messages. The steps differ where a key on the way was renamed."""

    subject: Subject
    label: str
    old: Node
    new: Node
    old_steps: Steps = ()
    new_steps: Steps = ()

    def member(self, old_name: str, new_name: str) -> "Place":
        """A key of this object. A version that does not declare it has its rule for other keys."""
        old, new = (
            node.members[name].node if name in node.members else node.values or Node(at)
            for node, name, at in (
                (self.old, old_name, self.old.at),
                (self.new, new_name, self.new.at),
            )
        )
        steps = (*self.old_steps, old_name), (*self.new_steps, new_name)
        return Place(self.subject, f"{self.label}.{new_name}", old, new, *steps)

    def items(self) -> "Place":
        """The items of this array."""
        old, new = (node.items or Node(node.at) for node in (self.old, self.new))
        steps = (*self.old_steps, 0), (*self.new_steps, 0)
        return Place(self.subject, f"{self.label}[]", old, new, *steps)

    def witness(self, side: Side, choices: Iterable[Json]) -> Witness | None:
        """A payload with one of the choices here, which only one side accepts."""
        steps = self.old_steps if side == "old" else self.new_steps
        return self.subject.with_value(side, steps, choices)

    def only_in(self, side: Side, choices: Iterable[Json] | None = None) -> list[Json]:
        """Those of the choices, or else of the probes, that only one side's rule accepts."""
        accepting, refusing = (self.old, self.new) if side == "old" else (self.new, self.old)
        return [
            each
            for each in (probes(self.old, self.new) if choices is None else choices)
            if accepts(accepting, each) is not False and accepts(refusing, each) is False
        ]

    def either_witness(self) -> Witness | None:
        """A payload that tells the two rules apart, in whichever direction."""
        return self.witness("old", self.only_in("old")) or self.witness("new", self.only_in("new"))

    def change(self, rule: str, what: str, witness: Witness | None = None) -> Change:
        """A change here."""
        return Change(rule, self.new.at, f"{self.label} {what}", witness)
