"""Resolves the catalog of errors: their details, messages and defaults."""

import re
from collections.abc import Mapping
from dataclasses import replace

from errcontract.contract import Category, Error, Match, Shape
from errcontract.diagnostics import suggest
from errcontract.spec import naming, syntax
from errcontract.spec.document import Document, KeyPath
from errcontract.spec.fields import Fields
from errcontract.spec.matches import resolve_matches
from errcontract.spec.references import check_reference
from errcontract.views import values

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


def resolve_errors(
    fields: Fields, spec: syntax.Spec, categories: Mapping[str, Category], envelope: Shape
) -> dict[str, Error]:
    """The catalog, by code."""
    document = fields.document
    if spec.errors and not envelope.role("code"):
        hint = "add a field with 'role: code'"
        document.error("role", ("envelope", "fields"), "the catalog's codes have no field", hint)
    matched: dict[Match, str] = {}
    resolved = {}
    for code, written in spec.errors.items():
        path = ("errors", code)
        symbol = naming.chosen(document, (*path, "symbol"), written.symbol)
        type_name = fields.types.claim(naming.type_name(symbol, code), path)
        category = categories.get(written.category)
        if category is None:
            check_reference(document, (*path, "category"), written.category, categories)
        by_default = category is not None and category.retryable
        description = written.description.strip()
        fallback_message = (description or code).replace("{", "{{").replace("}", "}}")
        details = _details(fields, written, path, f"{type_name}Details")
        error = resolved[code] = Error(
            code=code,
            type_name=type_name,
            category=written.category,
            description=description,
            deprecated=written.deprecated,
            retryable=by_default if written.retryable is None else written.retryable,
            effect=written.effect,
            message=(written.message or "").strip() or fallback_message,
            alternatives=tuple(written.alternatives or ()),
            details=details,
            matches=resolve_matches(document, spec, code, matched),
            status=written.status or (category.status if category else 500),
            at=document.at(path, key=True),
            extensions=document.extensions.get(path, {}),
        )
        _check_message(document, error)
        _check_defaults(document, error, written, envelope)
    return resolved


def with_fallback_codes(
    document: Document,
    spec: syntax.Spec,
    categories: Mapping[str, Category],
    errors: Mapping[str, Error],
) -> dict[str, Category]:
    """The categories, each with the code that stands in where one is required and none known."""
    resolved = {}
    for name, category in categories.items():
        own = [error for error in errors.values() if error.category == name]
        marked = [error for error in own if spec.errors[error.code].fallback]
        for error in marked:
            if error is not marked[0] or error.needs_details:
                message = "a category has one fallback code, which cannot require details"
                document.error("fallback", ("errors", error.code, "fallback"), message, "remove it")
        chosen = min(marked or own, key=lambda each: (each.needs_details, each.code), default=None)
        hint = "mark one of the category's errors 'fallback: true'"
        if chosen is None:
            message = f"a code is required, but {name!r} has none"
            if not document.broken:
                document.error("fallback", ("categories", name), message, "add an error for it")
        elif not marked:
            message = f"a code is required, so {name!r} failures without one get {chosen.code!r}"
            document.warning("fallback", ("categories", name), message, hint)
        resolved[name] = replace(category, code=chosen.code if chosen else None)
    return resolved


def _details(fields: Fields, written: syntax.Error, path: KeyPath, type_name: str) -> Shape:
    if not written.details:
        return Shape(("object",))
    members = fields.members(written.details, (*path, "details"), type_name)
    return Shape(("object",), fields=members, type_name=fields.types.claim(type_name, path))


def _check_message(document: Document, error: Error) -> None:
    path = ("errors", error.code, "message")
    details = {each.name: each for each in error.details.fields}
    for found in _BRACES.finditer(error.message):
        name = found[1]
        if name is None:
            if len(found[0]) == 1:
                hint = "write {{ and }} for braces"
                document.error("placeholder", path, f"a lone {found[0]!r} in the message", hint)
        elif name not in details:
            document.error("placeholder", path, f"no detail is {name!r}", suggest(name, details))
        elif not details[name].required:
            message = f"the detail {name!r} may be absent, so the message cannot use it"
            document.error("placeholder", path, message, "make it required")
        elif any(shape.sensitive for shape in details[name].shape.walk()):
            message = f"the detail {name!r} is sensitive, and the message would show it"
            document.error("placeholder", path, message, "leave it out of the message")


def _check_defaults(
    document: Document, error: Error, written: syntax.Error, envelope: Shape
) -> None:
    path = ("errors", error.code)
    if error.matches and error.needs_details:
        message = "a matched failure cannot supply this error's required details"
        hint = "make the details optional, or raise the error in code"
        document.error("match", (*path, "matches"), message, hint)
    for role in ("details", "effect", "alternatives", "retryable"):
        if getattr(written, role) in (None, [], {}) or envelope.role(role):
            continue
        message = f"the envelope has no field for {role!r}"
        hint = f"add a field with 'role: {role}'"
        if role != "details":
            document.warning("role", (*path, role), message, hint)
        elif not any(each[0] == "envelope" for each in document.broken):
            document.error("role", (*path, role), message, hint)
    field = envelope.role("alternatives") if error.alternatives else None
    if field and (problem := values.problem(field.shape, list(error.alternatives))):
        message = f"these break the rules of {field.name!r}: {problem}"
        document.error("bad-value", (*path, "alternatives"), message, "change one of them")
