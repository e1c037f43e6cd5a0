"""The contract as JSON Schema 2020-12 data."""

from errcontract.contract import Contract, Error, Json, Shape
from errcontract.knowledge.json_schema import SHAPE_ATTRIBUTES

_CHOICES_PER_STEP = 8


def bounds(shape: Shape) -> dict[str, Json]:
    """A shape's rules for the value itself, without those for its items and fields."""
    rules: dict[str, Json] = {}
    if shape.types:
        rules["type"] = shape.types[0] if len(shape.types) == 1 else list(shape.types)
    if shape.enum is not None:
        rules["enum"] = list(shape.enum)
    for key, attribute in SHAPE_ATTRIBUTES.items():
        if (value := getattr(shape, attribute)) is not None:
            rules[key] = value
    return rules


def shape_schema(shape: Shape) -> dict[str, Json]:
    """The schema of one value."""
    schema: dict[str, Json] = {"description": shape.description} if shape.description else {}
    return schema | _rules(shape)


def _rules(shape: Shape) -> dict[str, Json]:
    schema = bounds(shape)
    if shape.enum is not None and len(shape.enum) == 1:
        schema["const"] = schema.pop("enum")[0]
    if shape.format not in (None, "date-time"):
        # Validators that assert date-time assert every format they know, and these only annotate.
        schema["x-format"] = schema.pop("format")
    if shape.items:
        schema["items"] = shape_schema(shape.items)
    if shape.fields:
        schema["properties"] = {each.name: shape_schema(each.shape) for each in shape.fields}
    if required := [each.name for each in shape.fields if each.required]:
        schema["required"] = required
    if shape.closed or shape.values:
        schema["additionalProperties"] = shape_schema(shape.values) if shape.values else False
    if shape.examples:
        schema["examples"] = list(shape.examples)
    if shape.deprecated:
        schema["deprecated"] = True
    return schema


def error_schema(contract: Contract) -> dict[str, Json]:
    """The schema of the envelope, each code tied to its category and details. It has no `$ref`."""
    schema = shape_schema(contract.envelope)
    if contract.errors:
        errors = sorted(contract.errors.values(), key=lambda error: error.code)
        schema["dependentSchemas"] = {contract.wire_name("code"): _by_code(contract, errors)}
    return schema


def success_schema(contract: Contract) -> dict[str, Json]:
    """The schema of a success. Without a required flag, it is known by having no category."""
    schema = shape_schema(contract.success)
    flag = contract.envelope.role("flag")
    if not (flag and flag.required):
        schema["not"] = {"required": [contract.wire_name("category")]}
    return schema


def _by_code(contract: Contract, errors: list[Error]) -> dict[str, Json]:
    """A search tree, so that a validator tries a few dozen branches among thousands of codes."""
    size = 1
    while size * _CHOICES_PER_STEP < len(errors):
        size *= _CHOICES_PER_STEP
    branches = []
    for start in range(0, len(errors), size):
        group = errors[start : start + size]
        test: dict[str, Json]
        if len(group) == 1:
            test, then = {"const": group[0].code}, _for_code(contract, group[0])
        else:
            test, then = {"enum": [each.code for each in group]}, _by_code(contract, group)
        branches.append({"if": {"properties": {contract.wire_name("code"): test}}, "then": then})
    return {"allOf": branches}


def _for_code(contract: Contract, error: Error) -> dict[str, Json]:
    category, details = contract.wire_name("category"), contract.wire_name("details")
    schema: dict[str, Json] = {"title": error.type_name}
    if error.description:
        schema["description"] = error.description
    schema["properties"] = {category: {"const": error.category}}
    if error.details.fields:
        schema["properties"][details] = shape_schema(error.details)
    schema["required"] = [category, details] if error.needs_details else [category]
    return schema
