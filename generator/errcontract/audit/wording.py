"""Tells a message that says nothing from one that says something."""

import re

_LONGEST_VAGUE = 120
_WORD = re.compile(r"[^\W_]+")
_FILLER = frozenset(
    """
    a again an bad be been call complete completed could did encountered err error errors
    exception executing execution fail failed failure fatal generic happened has internal invalid
    is issue it later n nil none not null object occured occurred oops operation please problem
    process processing request server service something sorry the there to tool try unable
    undefined unexpected unhandled unknown unspecified unsuccessful was went while work wrong your
    """.split()  # noqa: SIM905
)


def says_nothing(message: str, *known: object) -> bool:
    """Whether a message has only stock words, or repeats what other fields say, such as a code."""
    if len(message) > _LONGEST_VAGUE:
        return message.isspace()
    words = set(_WORD.findall(message.lower())) - _FILLER
    return not words or any(
        words == set(_WORD.findall(str(e).lower())) - _FILLER for e in known if e
    )
