"""The names of payloads' attributes and inner classes.

Users' programs have these names in them, so the rules must stay as they are, odd ones too.
"""

import keyword
import re
import unicodedata
from collections.abc import Collection
from functools import cache

from errcontract import names
from errcontract.languages import python

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[^_])(?=[A-Z][a-z])")
_PLURALS = (
    ("(?<=[Dd])ata$", "atum"),
    ("Criteria$", "Criterion"),
    ("People$", "Person"),
    ("ies$", "y"),
    ("(?<=el|al|ea)ves$", "f"),
    ("(ss|[Ss]tatus|[Bb]us|x|ch|sh|[^h]o)es$", r"\1"),
    ("(?<!s)s$", ""),
)


@cache
def attribute(key: str) -> str:
    """`userId` gives `user_id`, `$top` gives `field_top`, and `from` gives `from_`."""
    plain = unicodedata.normalize("NFKC", key.removeprefix("#")) or "_"
    name = "".join(char if f"x{char}".isidentifier() else "_" for char in plain)
    if name.startswith("_"):
        name = f"field{name}"
    elif not name.isidentifier():
        name = f"field_{name}"
    name = _HUMP.sub("_", name).lower()
    return f"{name}_" if keyword.iskeyword(name) or name in python.MODEL_ATTRIBUTES else name


def inner_class(outer: str, key: str) -> str:
    """The class of the object under a key: `Order` and `bill_to` give `OrderBillTo`."""
    return names.pascal(outer + names.pascal(attribute(key)))


def singular(name: str) -> str:
    """The class of a list's items: `Entries` gives `Entry`, and `Grid` gives `GridItem`."""
    for plural, replacement in _PLURALS:
        found, count = re.subn(plural, replacement, name)
        if count:
            return found
    return f"{name}Item"


def unused(name: str, taken: Collection[str], separator: str = "") -> str:
    """A name, with the lowest number after it that makes it new."""
    found, number = name, 0
    while found in taken:
        number += 1
        found = f"{name}{separator}{number}"
    return found
