"""The `contract` target, which is public and kept for good."""

import json

import jsonschema_rs
import pytest

from errcontract.spec import syntax
from support import FORMAT_1, MINIMAL, ORDERS, RENAMED, STARTER, edited, spec_data

FULL = FORMAT_1.parent / "contract-1"


def resolved(build, spec):
    built = build(spec, "contract", "runtime")
    data = built.json("contract.json")
    jsonschema_rs.validate(built.json("contract.schema.json"), data)
    return data, built.runtime


def missing(frozen, made, path=""):
    """The paths of frozen data that are gone, or hold another type of value."""
    if isinstance(frozen, dict) and isinstance(made, dict):
        for key, value in frozen.items():
            yield from (
                missing(value, made[key], f"{path}/{key}") if key in made else [f"{path}/{key}"]
            )
    elif isinstance(frozen, list) and isinstance(made, list) and len(frozen) == len(made):
        for index, pair in enumerate(zip(frozen, made, strict=True)):
            yield from missing(*pair, f"{path}/{index}")
    elif frozen != made and not path.endswith("/reason"):
        yield path


def test_all_that_was_released_is_still_there(build):
    made, _ = resolved(build, FULL / "errors.yaml")
    assert list(missing(json.loads((FULL / "contract.json").read_text("utf-8")), made)) == []
    jsonschema_rs.validate(json.loads((FULL / "contract.schema.json").read_text("utf-8")), made)


def test_every_key_of_the_spec_language_has_its_place(build):
    made, _ = resolved(build, FULL / "errors.yaml")
    sections = {
        "Category": made["categories"]["business"],
        "Error": made["errors"]["OVER_CAP"],
        "Tool": made["tools"]["orders.refund"],
        "Policy": made["policy"],
        "Guard": made["guards"]["cap"],
        "Envelope": made["envelope"],
        "Match": {key: 0 for each in made["errors"]["GONE"]["matches"] for key in each},
    }
    language = syntax.json_schema()["$defs"]
    for name, section in sections.items():
        assert language[name]["properties"].keys() - section.keys() <= {"symbol"}, name


def test_own_keys_are_kept(build):
    places = ["", "envelope.fields.code.", "categories.other.", "errors.RATE_LIMITED."]
    places += ["errors.RATE_LIMITED.details.service.", "tools.search_orders."]
    value = {"team": "a", "tier": 1, "pager": [True, None, "no"]}
    spec = edited({f"{place}x-owner": value for place in places}, spec_data(ORDERS))
    made, _ = resolved(build, spec)
    for place in places:
        node = made
        for step in place.split(".")[:-1]:
            node = node[step]
        assert node["x-owner"] == value


@pytest.mark.parametrize("spec", [STARTER, ORDERS, RENAMED, MINIMAL, FULL / "errors.yaml"])
def test_its_decisions_and_examples_are_the_runtimes(build, spec):
    data, runtime = resolved(build, spec)
    wire = {each["role"]: name for name, each in data["envelope"]["fields"].items()}
    for error in data["errors"].values():
        assert runtime.validate(error["example"]) == []
        assert runtime.decide(error["example"]).action == error["decision"]["action"]
    for name, tool in data["tools"].items():
        for code, decision in tool["decisions"].items():
            made = runtime.decide(data["errors"][code]["example"], tool=name)
            assert (made.action, made.reason) == (decision["action"], decision["reason"])
    guarded = {guard["tool"] for guard in data["guards"].values()}
    free = {t["idempotent"]: n for n, t in data["tools"].items() if n not in guarded} | {None: None}
    for name, category in data["categories"].items() if None not in guarded else ():
        for row in (each for each in category["decisions"] if each["idempotent"] in free):
            values = row | {"flag": True, "category": name, "message": "It failed"}
            values["alternatives"] = ["Ask"] if row["alternatives"] else None
            envelope = {wire[r]: v for r, v in values.items() if r in wire and v is not None}
            assert runtime.decide(envelope, tool=free[row["idempotent"]]).action == row["action"]
