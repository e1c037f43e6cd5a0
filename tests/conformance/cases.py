"""Random specs with near-valid payloads, and the public test suite as a spec."""

import copy
import json
import random

from support import public

_NAMES = ["id", "from", "retry-after", "schema", "2fa", "_x", "größe", "list", "__proto__", "a b"]
_PATTERNS = {
    r"^[a-z]+-\d+$": ["ab-12", "ab-12\n", "ab-١٢", "AB-1"],
    r"^\w\s\S$": ["a b", "a\ufeffb", "é b", "a\x1cb", "a 😀"],
    r"^.{2}$": ["😀😀", "ab", "a\n", "😀"],
    r"x(?:a|bc)?$": ["xa", "yxbc", "xb"],
}
_DATES = ["2026-01-02T03:04:05Z", "2016-12-31T23:59:60Z", "2026-02-30T00:00:00Z", "2026-01-02"]
_ODD = [None, True, False, 0, 1, -1, 1.0, 1.5, 3, 7, "", "a", "1", "true", "😀😀😀", [], {}, [1]]
_ODD += [["a"], [None], {"a": None}, "transient", "none", "CODE_0", "CODE_1", 1e3]
_TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"]
_ROLES = ["flag", "retryable", "effect", "attempts", "alternatives", "omitted", "partial_results"]
_ROLE_VALUES = [True, False, "none", 2, ["Wait"], {"message": 3}, [1]]
_EXPRESSIBLE = {"type", "enum", "minimum", "maximum", "minLength", "maxLength", "minItems"}
_EXPRESSIBLE |= {"maxItems", "pattern", "format", "properties", "required", "$schema", "$comment"}


def _field(chance, depth):
    """A field's rules, and a function that gives values which mostly keep them."""
    types = chance.sample(_TYPES if depth < 2 else _TYPES[:4], chance.choice([1, 1, 1, 2, 3]))
    rules, makers = {"type": types}, []
    if "string" in types:
        pattern = chance.choice(list(_PATTERNS))
        extra, texts = chance.choice(
            [
                ({}, ["", "text"]),
                ({"minLength": 2, "maxLength": 3}, ["ab", "😀😀😀", "😀", "abcd"]),
                ({"pattern": pattern}, _PATTERNS[pattern]),
                ({"format": "date-time"}, _DATES),
                ({"format": "email"}, ["not an address"]),
            ]
        )
        rules |= extra
        makers.append(lambda: chance.choice([texts[0], *texts]))
    if {"integer", "number"} & set(types):
        rules |= chance.choice([{}, {"minimum": 1}, {"minimum": 0.5, "maximum": 6.5}])
        makers.append(lambda: chance.choice([1, 2, 2.0, 6, 6.5]))
    if "array" in types:
        rules["items"], item = _field(chance, depth + 1)
        rules |= chance.choice([{}, {"minItems": 1, "maxItems": 2}])
        makers.append(lambda: [item() for _ in range(chance.choice([0, 1, 1, 1, 2, 3]))])
    if "object" in types:
        rules["fields"], members = _fields(chance, depth + 1)
        rules["additionalProperties"] = chance.random() < 0.5
        makers.append(members)
    makers += [lambda v=v: v for kind, v in [("boolean", True), ("null", None)] if kind in types]
    if chance.random() < 0.15:
        rules = {"enum": chance.sample([1, True, "a", None, 1.5, [0], {"a": False}, 0], 3)}
        makers = [lambda: copy.deepcopy(chance.choice(rules["enum"]))]
    return rules, lambda: chance.choice(makers)()


def _fields(chance, depth):
    made = {name: _field(chance, depth) for name in chance.sample(_NAMES, chance.randint(1, 3))}
    fields = {
        name: {**rules, "required": chance.random() < 0.4} for name, (rules, _) in made.items()
    }

    def members():
        wanted = [name for name in made if fields[name]["required"] or chance.random() < 0.5]
        return {name: made[name][1]() for name in wanted}

    return fields, members


def _mutate(chance, value):
    while True:
        keys = list(value) if isinstance(value, dict) else list(range(len(value)))
        key = chance.choice(keys) if keys else None
        if key is None or not isinstance(value[key], dict | list) or chance.random() < 0.4:
            break
        value = value[key]
    if isinstance(value, dict) and (key is None or chance.random() < 0.25):
        key = chance.choice([*_NAMES, "the_flag", "from_", "retry_after", "theCode", "theDetails"])
    elif key is None:
        return
    elif chance.random() < 0.25:
        del value[key]
        return
    value[key] = copy.deepcopy(chance.choice(_ODD))


def random_contract(seed, count=400):
    """A spec, and JSON texts that are valid under it or one step away."""
    chance = random.Random(seed)
    fields, members = _fields(chance, 0)
    roles = {r: v for r, v in zip(_ROLES, _ROLE_VALUES, strict=True) if chance.random() < 0.7}
    for role in ["category", "message", "code", "details", *roles]:
        fields[f"the{role.title()}"] = {"role": role, "required": chance.random() < 0.4}
    fields["theDetails"]["required"] = False
    catalog = {f"CODE_{n}": _fields(chance, 1) for n in range(chance.choice([0, 3, 12]))}
    kinds = ["transient", "odd one"]
    spec = {
        "format": 1,
        "name": "random_errors",
        "envelope": {"fields": fields, "additionalProperties": chance.random() < 0.8},
        "categories": {kinds[0]: {"retryable": True}, kinds[1]: {"fallback": True}},
        "errors": {
            code: {"category": kinds[n % 2], "details": details}
            for n, (code, (details, _)) in enumerate(catalog.items())
        },
    }
    texts = []
    for _ in range(count):
        payload = {"theCategory": chance.choice(kinds), "theMessage": "It failed", **members()}
        payload |= {f"the{role.title()}": copy.deepcopy(value) for role, value in roles.items()}
        if fields["theCode"]["required"] or chance.random() < 0.6:
            code = payload["theCode"] = chance.choice(list(catalog) or ["ANY"])
            if catalog:
                payload["theCategory"] = spec["errors"][code]["category"]
                payload["theDetails"] = catalog[code][1]()
        if chance.random() < 0.6:
            _mutate(chance, payload)
        texts.append(json.dumps(payload))
    return spec, texts


def _as_field(schema):
    field = {key: value for key, value in schema.items() if key[0] != "$"}
    required = field.pop("required", [])
    if "properties" in field:
        inner = field.pop("properties").items()
        field["fields"] = {k: _as_field(v) | {"required": k in required} for k, v in inner}
    return field


def _why_not(schema):
    if unknown := schema.keys() - _EXPRESSIBLE - {"additionalProperties"}:
        return f"{unknown.pop()} is not a word of the spec language"
    if "\\p{" in schema.get("pattern", ""):
        return "Unicode properties are refused in patterns"
    return "an empty enum is refused" if schema.get("enum") == [] else None


def public_suite():
    """One spec with a field for each group that a field can express, its cases, and the rest."""
    fields = {"kind": {"role": "category"}, "text": {"role": "message"}}
    cases, left_out = [], []
    for path in sorted(public("json-schema-test-suite").glob("*.json")):
        for group in json.loads(path.read_text("utf-8")):
            if reason := _why_not(group["schema"]):
                left_out.append(reason)
                continue
            name = f"group{len(fields)}"
            fields[name] = _as_field(group["schema"])
            cases += [(json.dumps({name: test["data"]}), test["valid"]) for test in group["tests"]]
    spec = {"format": 1, "name": "suite_errors", "envelope": {"fields": fields}}
    return spec | {"categories": {"other": {"fallback": True}}}, cases, left_out
