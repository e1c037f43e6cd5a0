import json
import random

import jsonschema_rs
import pytest

from errcontract import SpecError, api
from errcontract.diagnostics import Report, suggest
from errcontract.spec import read_spec
from support import EDGES, MINIMAL, ORDERS, RENAMED, STARTER, cli, spec_data, write_spec

TEXT = ORDERS.read_text("utf-8")
FIELD = "    omitted:\n"


def faults(tmp_path, text):
    try:
        read_spec(write_spec(tmp_path, text), Report())
    except SpecError as error:
        return [each for each in error.findings if each.severity == "error"]
    return []


def field(rules):
    return FIELD, f"    extra: {rules}\n{FIELD}"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("      minLength: 1", "      minLenght: 1", "did you mean 'minLength'?"),
        ("role: message", "role: mesage", "did you mean 'message'?"),
        ("version: 1.0.0", "name: again", "duplicate key 'name'"),
        ("name: orders_errors", "name: orders-errors", "is not an identifier"),
        ("name: orders_errors", "name: class", "is not an identifier"),
        ("name: orders_errors", "", "'name' is missing"),
        ("role: message", "type: string", "no field has the role 'message'"),
        ("attempts: 3", "attempts: 0", "at least 1"),
        ("attempts: 3", "attempts: many", "needs a whole number"),
        ("max: 5000", "max: 5", "over the longest"),
        ('"No column named {column}"', "{column}", "quote text"),
        ("{column}", "{colum}", "did you mean 'column'?"),
        ("{column}", "{suggestions}", "may be absent"),
        ("{column}", "{column", "a lone '{'"),
        ("minLength: 1, required", "sensitive: true, required", "is sensitive"),
        ("category: business", "category: busyness", "did you mean 'business'?"),
        ("UNKNOWN_COLUMN]", "UNKNOWN_COLUMNS]", "no code is named"),
        ("    tool: process_refund", "    tool: refund", "no tool is named"),
        ("    tool: process_refund", "    code: RATE_LIMITED", "never matches"),
        ("exception: PermissionError", "http: 403, sqlstate: 42501", "exactly one of"),
        ("exception: PermissionError", "sqlstate: 425", "not a valid sqlstate"),
        ("effect: none", "matches: [{http: 429}]", "cannot supply"),
        ("recovery: revise", "fallback: true", "is the fallback already"),
        ("recovery: revise", "covers: bussiness", "did you mean 'business'?"),
        (
            "  REFUND_FORBIDDEN:\n",
            "  rate-limited: {category: other}\n  REFUND_FORBIDDEN:\n",
            "'symbol'",
        ),
        (
            "  REFUND_FORBIDDEN:\n",
            "  TOOL_ERROR: {category: other}\n  REFUND_FORBIDDEN:\n",
            "'symbol'",
        ),
        (FIELD, f"    is-error: {{type: string}}\n{FIELD}", "'symbol'"),
        (*field("{role: message}"), "is taken"),
        (*field("{role: empty}"), "has no meaning here"),
        ("role: attempts", "role: attempts\n      type: string", "implies the type"),
        (*field("{type: object, properties: {}}"), "go under 'fields'"),
        (*field("{type: object, required: [a]}"), "on each field"),
        (*field("{type: [string, text]}"), "cannot be 'text'"),
        (*field("{type: integer, enum: [1, a]}"), "must be integer"),
        (*field("{type: string, maxLength: 1, examples: [ab]}"), "at most 1"),
        (*field("{type: integer, minimum: 2, maximum: 1}"), "nothing fits"),
        (*field("{type: number, minimum: .nan}"), "needs a number"),
        (*field("{type: string, symbol: 2nd}"), "is not an identifier"),
        (*field("{type: string, required: true, pattern: 'a^'}"), "finds no valid value"),
        ("schemas/order.json", "schemas/none.json", "cannot read"),
        ("schemas/order.json", "'schemas/order.json#/$defs/None'", "points at nothing"),
        ("schemas/order.json", "'http://127.0.0.1:9/order.json'", "nothing is fetched"),
        ("customer_id: {type: string}", "customer_id: {x-python-type: os.system}", "put code"),
        ("customer_id: {type: string}", "customer_id: {customTypePath: os.system}", "put code"),
        ("customer_id: {type: string}", "customer_id: {type: str}", "did you mean 'string'?"),
        ("customer_id: {type: string}", "customer_id: {required: true}", "the object around"),
    ],
    ids=lambda text: text.strip()[:30],
)
def test_each_fault_is_reported_once(tmp_path, old, new, said):
    assert old in TEXT
    (found,) = faults(tmp_path, TEXT.replace(old, new, 1))
    assert said in f"{found.message} {found.hint}"
    assert found.hint


@pytest.mark.parametrize(
    "pattern",
    [
        r"(a)\1",
        "(?<=a)b",
        "(?i)a",
        r"\p{L}",
        r"a\Z",
        r"\bx",
        "a++",
        "a{,3}",
        "[[:alpha:]]",
        "(",
        "[b-a]",
    ],
)
def test_unportable_patterns_are_refused(tmp_path, pattern):
    (found,) = faults(tmp_path, TEXT.replace(*field(f"{{pattern: '{pattern}'}}")))
    assert found.id == "pattern"


def test_one_run_locates_every_fault(tmp_path):
    text = TEXT.replace("recovery: revise", "recovry: revise").replace("{column}", "{row}")
    spec = write_spec(tmp_path, text.replace("name: orders_errors", "name: 1st"))
    done = cli("lint", spec)
    line = text.split("\n").index("    recovry: revise") + 1
    assert done.exit_code == 2
    assert f"{spec}:3:7: '1st' is not an identifier" in done.output
    assert (
        f"{spec}:{line}:5: unknown key 'recovry' [unknown-key]\n"
        "        recovry: revise\n        ^\n  hint: did you mean 'recovery'?\n"
    ) in done.output
    listed = json.loads(cli("lint", spec, "--format", "json").output)["findings"]
    assert [each["id"] for each in listed] == ["bad-name", "unknown-key", "placeholder"]
    annotations = cli("lint", spec, "--format", "github").output.splitlines()
    assert annotations[1].startswith(f"::error file={spec},line={line},col=5,")


@pytest.mark.parametrize("typed", ["XAULT_1234_FOUND", "FAULT_1234_FOUNT", "ＦＡＵＬＴ_1234_FOUND"])
def test_a_typo_finds_its_word_in_a_large_catalog(typed):
    codes = [f"FAULT_{n}_FOUND" for n in range(5000)]
    assert suggest(typed, codes) == "did you mean 'FAULT_1234_FOUND'?"


def test_a_specs_text_cannot_drive_the_terminal(tmp_path):
    spec = write_spec(tmp_path, TEXT + '"\\e[2J\\n::error::x": 1\n')
    for form in ("text", "github"):
        output = cli("lint", spec, "--format", form, color=True).output
        assert "\x1b" not in output
        assert "\n::error::x" not in output


def test_symbol_cures_a_collision(build):
    spec = spec_data()
    spec["envelope"]["fields"]["is-error"] = {"type": "string", "symbol": "is_error_text"}
    failure = build(spec, "runtime").runtime.OtherFailure("Odd", is_error_text="yes")
    assert failure.envelope["is-error"] == "yes"


def test_the_starter_is_clean():
    assert api.lint(STARTER) == []


def test_editors_get_a_schema_that_knows_the_language():
    schema = json.loads(cli("schema").output)
    jsonschema_rs.meta.validate(schema)
    validator = jsonschema_rs.validator_for(schema)
    assert all(validator.is_valid(spec_data(each)) for each in (ORDERS, EDGES, RENAMED, MINIMAL))
    assert not validator.is_valid(spec_data() | {"polcy": {}})


def test_no_damage_to_a_spec_causes_a_crash(tmp_path):
    chance = random.Random(1)
    odd = [None, "", "x", -1, [], [None], [[]], {}, {"a": None}, {"$ref": "#"}, True]
    refused = 0
    for _ in range(300):
        spec = node = json.loads(ORDERS_JSON)
        while True:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not node[key] or not isinstance(node[key], dict | list) or chance.random() < 0.2:
                break
            node = node[key]
        node[key] = chance.choice(odd)
        refused += bool(faults(tmp_path, spec))
    assert 150 < refused < 300


ORDERS_JSON = json.dumps(spec_data(ORDERS))
