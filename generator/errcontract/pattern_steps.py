"""A pattern as steps that a runtime can search for in linear time.

Python's and JavaScript's own engines backtrack: on 4,000 characters, `.*a.*b.*c` can take hours.
So they are given only parts that match in one way. The runtime follows the choices between those
parts itself, and tries each step at most once at each position of the text.
"""

from typing import NamedTuple

from errcontract.patterns import Choice, Form, Lookahead, PatternError, Repeat, form_of

_MAX_LINKS = 300


class Step(NamedTuple):
    """A part of a pattern, and the steps that may follow it. With none, the pattern has matched."""

    source: str
    following: list[int]


def steps_of(pattern: str) -> list[Step]:
    """The steps of a pattern. A match starts at the first."""
    form = form_of(pattern)
    assert isinstance(form, Choice)
    parts = form.branches[0] if len(form.branches) == 1 else [form]
    builder = _Builder()
    builder.sequence(["", *parts, ""], [])  # So that there is one first step and one last.
    return builder.steps


class _Builder:
    """Each method adds steps that come `after` some others, and gives those that it may end on."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._links = 0

    def sequence(self, parts: list[Form], after: list[int]) -> list[int]:
        for part in _joined(parts) or [""]:
            if isinstance(part, Choice):
                if len(after) > 1:  # Far fewer links than from each end to each branch.
                    after = self._step("", after)
                after = [end for branch in part.branches for end in self.sequence(branch, after)]
            elif isinstance(part, Repeat):
                after = self._repeat(part, after)
            else:
                after = self._step(part, after)
        return after

    def _repeat(self, repeat: Repeat, after: list[int]) -> list[int]:
        for _ in range(repeat.least):
            after = self.sequence([repeat.part], after)
        if repeat.most is None:
            loop = self._step("", after)
            self._link(self.sequence([repeat.part], loop), loop[0])
            return loop
        ends = list(after)
        for _ in range(repeat.most - repeat.least):
            after = self.sequence([repeat.part], after)
            ends += after
        return ends

    def _step(self, source: str, after: list[int]) -> list[int]:
        index = len(self.steps)
        self.steps.append(Step(source, []))
        self._link(after, index)
        return [index]

    def _link(self, earlier: list[int], later: int) -> None:
        self._links += len(earlier)
        if self._links > _MAX_LINKS:
            raise PatternError(
                "it has too many choices to be searched quickly; write * or + for a long count "
                "such as {0,500}, or make several matches of it"
            )
        for index in earlier:
            self.steps[index].following.append(later)


def _joined(parts: list[Form]) -> list[str | Choice | Repeat]:
    """A sequence in which neighbours that match in only one way have become one part."""
    joined: list[str | Choice | Repeat] = []
    for part in parts:
        if isinstance(part, Lookahead):
            part = _plain_lookahead(part)
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        else:
            joined.append(part)
    return joined


def _plain_lookahead(lookahead: Lookahead) -> str:
    assert isinstance(lookahead.inner, Choice)
    if not all(isinstance(part, str) for branch in lookahead.inner.branches for part in branch):
        raise PatternError("a lookahead here takes only plain alternatives, as in (?!OK|Done)")
    return lookahead.source
