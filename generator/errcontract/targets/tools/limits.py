"""Holds definitions to the providers' limits that no change of dialect gets round."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from errcontract.contract import Json
from errcontract.knowledge.providers import Provider
from errcontract.views import subschemas

_LONG_ENUM = 250


def measure(schema: Json) -> Counter[str]:
    """How much a strict schema has of each thing that some provider limits."""
    found = Counter({"strict tools": 1})
    for each in subschemas.walk(schema):
        keys, values = each.get("properties", {}), each.get("enum", ())
        characters = sum(len(value) for value in values if isinstance(value, str))
        found["properties"] += len(keys)
        found["optional parameters"] += len(keys.keys() - each.get("required", ()))
        found["enum values"] += len(values)
        found["characters of names and values"] += characters
        found["characters of names and values"] += sum(map(len, [*keys, *each.get("$defs", ())]))
        if "anyOf" in each or isinstance(each.get("type"), list):
            found["unions"] += 1
        if len(values) > _LONG_ENUM:
            longest = "characters in an enum of over 250 values"
            found[longest] = max(found[longest], characters)
    return found


def excess(amounts: Counter[str], limits: Mapping[str, int]) -> str:
    """The first limit that is passed, in words, or nothing."""
    passed = (f"more than {most} {what}" for what, most in limits.items() if amounts[what] > most)
    return next(passed, "")


def refusals(schema: Json, provider: Provider) -> Iterator[tuple[str, str]]:
    """What makes a provider refuse a request that has this schema, each with its cure."""
    if provider.argument_name:
        arguments = schema.get("properties", ())
        if bad := [each for each in arguments if not re.fullmatch(provider.argument_name, each)]:
            hint = "name each with up to 64 ASCII letters, digits, '_', '.' and '-'"
            yield f"arguments named {', '.join(map(repr, bad))}", hint
    for each in subschemas.walk(schema):
        is_array = "array" in subschemas.types_of(each)
        if provider.arrays_need_items and is_array and not isinstance(each.get("items"), dict):
            yield "an array without 'items'", "give it 'items', which may be {}"
        refused = provider.refused_in_patterns
        if refused and re.search(refused, each.get("pattern", "")):
            yield f"the pattern {each['pattern']!r}", "list the characters instead"
