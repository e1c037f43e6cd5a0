"""Whole valid payloads of a contract, for the docs to show and for `diff` to start from."""

import json
import re
from functools import lru_cache
from operator import attrgetter

from errcontract.contract import Contract, Json, Role, Shape
from errcontract.views import values

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_SCALAR_RULES = ("types", "minimum", "maximum", "min_length", "max_length", "pattern", "format")
_scalar_rules = attrgetter(*_SCALAR_RULES)
_CONTEXT: dict[Role | None, tuple[Json, ...]] = {
    "attempted_query": ({"search": "open orders", "page": 2}, "open orders, page 2"),
    "partial_results": ([{"id": 1}, {"id": 2}], {"pages_read": 1}),
}


class Samples:
    """Each method gives None where some required field has no known valid value."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._fields = {each.role: each for each in contract.envelope.fields if each.role}
        self._checks = {role: values.checker(each.shape) for role, each in self._fields.items()}
        self._order = [each.name for each in contract.envelope.fields]
        self._required = _required(contract.envelope)

    def category(self, name: str) -> dict[str, Json] | None:
        """A failure of a category, with no code unless one is required."""
        category = self._contract.categories[name]
        if category.code:
            return self.code(category.code)
        message = category.description or f"The call failed: {name}"
        return self._envelope(category=name, retryable=category.retryable, message=message)

    def in_context(self, name: str) -> dict[str, Json] | None:
        """A failure of a category, with what was tried and finished, and the spec's examples."""
        sample = self.category(name)
        if sample is None:
            return None
        for field in self._contract.envelope.fields:
            if field.role in _CONTEXT or not field.role:
                choices = (*field.shape.examples, *_CONTEXT.get(field.role, ()))
                fitting = [each for each in choices if not values.problem(field.shape, each)]
                sample |= {field.name: fitting[0]} if fitting else {}
        return sample

    def code(self, code: str) -> dict[str, Json] | None:
        """A failure of a code, as its exception would build it from the required details."""
        error = self._contract.errors[code]
        details = _required(error.details)
        if details is None:
            return None

        def fill(found: re.Match[str]) -> str:
            value = found[0][0] if found[1] is None else details[found[1]]
            return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

        return self._envelope(
            category=error.category,
            retryable=error.retryable,
            message=_PLACEHOLDER.sub(fill, error.message),
            code=code,
            effect=error.effect,
            details=details or None,
            alternatives=list(error.alternatives) or None,
        )

    def success(self, *, empty: bool) -> dict[str, Json] | None:
        """A success. None too for an empty one, where no field has that role."""
        shape = self._contract.success
        sample, flag, marker = _required(shape), shape.role("flag"), shape.role("empty")
        if sample is None or (empty and not marker):
            return None
        if marker and (empty or marker.required):
            sample[marker.name] = empty
        if not empty and all(each.name != "data" for each in shape.fields):
            sample["data"] = [{"id": 1}, {"id": 2}]
        return {flag.name: False, **sample} if flag else sample

    def _envelope(self, **facts: Json) -> dict[str, Json] | None:
        if self._required is None:
            return None
        sample = dict(self._required)
        facts["flag"] = True
        for role, field in self._fields.items():
            if facts.get(role) is not None and not self._checks[role](facts[role]):
                sample[field.name] = facts[role]
        return {name: sample[name] for name in self._order if name in sample}


def _example(shape: Shape) -> Json:
    """A large catalog repeats a few kinds of string and number, so each is searched for once."""
    if shape.examples or shape.enum or shape.types not in (("string",), ("integer",), ("number",)):
        return values.example(shape)
    return _scalar(*_scalar_rules(shape))


@lru_cache(maxsize=256, typed=True)
def _scalar(*rules: Json) -> Json:
    return values.example(Shape(**dict(zip(_SCALAR_RULES, rules, strict=True))))


def _required(shape: Shape) -> dict[str, Json] | None:
    sample = {each.name: _example(each.shape) for each in shape.fields if each.required}
    return None if any(value is values.NO_VALUE for value in sample.values()) else sample
