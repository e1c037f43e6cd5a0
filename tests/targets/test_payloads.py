"""The Python classes of the tools' payloads, against their schemas and the released names."""

import json
import sys
import typing
from pathlib import Path

import jsonschema_rs
import pytest
import yaml
from pydantic import ValidationError

from errcontract import names
from support import ROOT, Built, run, spec_data

CASES = Path(__file__).with_name("cases")
TOOLS = yaml.safe_load((CASES / "payloads.yaml").read_text("utf-8"))
REQUIRED = {
    "values": {"text": "a", "maybe": None, "filled": "b", "undeclared": 1},
    "refs": {"id": "A", "or_null": None},
}
CHANGES = {
    "keys": [{"list": ["a"], "dict": {}, "str": "a", "userId": "b", "user-id": "c"}, {"$top": 1}],
    "values": [
        *({"text": each} for each in ("b", "abcdef", "", 1, None)),
        *({"whole": each} for each in (0, 2, 3, 10, 12, "2", True)),
        *({"either": each} for each in ("a", "ab", 2, 3, 3.5)),
        *({"ratio": each} for each in (0.5, 1)),
        *({"words": each} for each in ([], [""], ["a"], "a")),
        *({"counts": {"a": each}} for each in (-1, 0, "1")),
        *({"shut": each} for each in ({}, {"a": 1})),
        {"optional": "abcd"},
        {"pair": ["a", 1]},
        {"one": "y"},
    ],
    "nested": [
        {"unknown": 1},
        {"grid": [[{"f": 1}]]},
        {"by_name": {"a": {"g": "b"}}},
        *({"target": each} for each in ({"k": "a"}, {"l": "a"}, {}, "a", 1)),
        *({"extras": {"m": "a", "n": each}} for each in (1, "a")),
    ],
    "refs": [
        {"id": ""},
        *({"short": each} for each in ("", "ab", "abc")),
        *({"child": each} for each in ({}, {"name": "a"}, {"name": "a", "size": 0})),
        *({"both": each} for each in ({"kind": "other"}, {"kind": "other", "size": "1"}, {})),
        *({"shape": {"kind": each}} for each in ("new", "other", "old")),
        *({"tree": {"children": [{"parent": each}]}} for each in ({}, [])),
        *({"json_value": each} for each in (["a", ["b"]], ["a", [1]])),
        *({"narrow": each} for each in ("abcd", "abcde")),
    ],
    "circles": [
        {"pet": {"kind": "cat", "lives": 9}},
        {"pet": {"kind": "cat", "lives": "9"}},
        {"node": {"next": {"next": {"id": "a"}, "id": "b"}}},
        {"node": {"link": {"link": {"id": 1}}}},
    ],
    "nullable": [
        *({key: None} for key in ("word", "choice", "part", "named")),
        {"word": 1},
        {"choice": "null"},
        {"named": 1},
    ],
}


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    spec = spec_data() | {"tools": TOOLS}
    return Built(tmp_path_factory.mktemp("forms"), spec, ["pydantic", "typeddict", "tools"])


@pytest.mark.parametrize("tool", CHANGES)
def test_a_class_gives_its_schemas_verdict_and_loses_nothing(forms, tool):
    model = getattr(forms.module("models"), f"{names.pascal(tool)}Input")
    (schema,) = (
        each["inputSchema"] for each in forms.json("tools/mcp.json") if each["name"] == tool
    )
    verdicts = set()
    for change in CHANGES[tool]:
        value = REQUIRED.get(tool, {}) | change
        try:
            dumped = json.loads(model.model_validate(value).model_dump_json(exclude_unset=True))
        except ValidationError:
            dumped = None
        valid = jsonschema_rs.is_valid(schema, value)
        assert dumped == (value if valid else None), change
        verdicts.add(valid)
    assert verdicts == {True, False}


def test_nullable_takes_null_where_the_key_is_required(build):
    rules = TOOLS["nullable"]["input"]
    schema = rules | {"required": list(rules["properties"])}
    models = build(spec_data() | {"tools": {"a": {"input": schema}}}, "pydantic").module("models")
    nulls = dict.fromkeys(rules["properties"])
    assert models.AInput.model_validate(nulls).model_dump() == nulls


def test_the_names_of_the_first_release_stay(forms):
    models = forms.module("models")
    for line in (CASES / "payload-names.txt").read_text("utf-8").splitlines():
        name, *attributes = line.split()
        assert getattr(models, name).model_fields.keys() >= set(attributes), name


def test_defaults_and_bases(forms):
    models = forms.module("models")
    refs = models.RefsInput(id="A", or_null=None, child={"name": "a"})
    assert (refs.id.root, refs.colour.root) == ("A", "red")
    assert isinstance(refs.child, models.Base)
    assert models.NestedInput().preset.i == 1
    pattern = models.ValuesInput.model_json_schema()["properties"]["text"]["pattern"]
    assert pattern == "^a"


def test_what_is_not_enforced_gets_a_warning(forms):
    found = {
        each.split("classes of ")[1].split(" [")[0]
        for each in forms.warnings
        if "classes of" in each
    }
    assert {each for each in found if not each.startswith("Circles")} == {
        "OneOfTwoInput do not enforce 'oneOf'",
        "ValuesInput do not enforce 'minLength'",
        "ValuesInput do not enforce 'not'",
        "ValuesInput do not enforce 'prefixItems'",
    }


def test_typed_dicts_have_the_wire_keys(forms):
    types = forms.module("typeddicts")
    assert (
        typing.get_type_hints(types.KeysInput).keys() == TOOLS["keys"]["input"]["properties"].keys()
    )
    assert types.Child.__required_keys__ == {"name"}
    assert typing.get_type_hints(types.Tree)["parent"] is types.Tree


def test_type_checkers_accept_every_form(forms):
    files = [forms.package / "models.py", forms.package / "typeddicts.py"]
    run(sys.executable, "-m", "mypy", "--strict", "--cache-dir", ROOT / ".mypy_cache/use", *files)
    run(ROOT / "node_modules/.bin/pyright", "--pythonpath", sys.executable, *files)
    run(
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--ignore-noqa",
        "--select",
        "F",
        *files,
    )


def test_a_long_chain_of_references(build):
    chain = {f"N{n}": {"properties": {"next": {"$ref": f"#/$defs/N{n + 1}"}}} for n in range(1200)}
    schema = {"$ref": "#/$defs/N0", "$defs": chain | {"N1200": {"type": "string"}}}
    types = build(spec_data() | {"tools": {"a": {"output": schema}}}, "typeddict")
    assert "next" in types.module("typeddicts").N1199.__annotations__
