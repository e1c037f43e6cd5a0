"""`extends` and `x-*` keys, through every command that reads a spec."""

import json
import shutil
import threading

import jsonschema_rs
import pytest
import yaml

from errcontract import watch
from errcontract.diagnostics import Report
from errcontract.spec import document, read_spec
from support import ORDERS, STARTER, Built, blocks, cli, prints_what_it_says, run

HEAD = "format: 1\nname: shop_errors\n"
BUSY = "errors:\n  BUSY: {category: transient, message: Busy}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files by name beside `base.yaml`, the starter."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(STARTER, "base.yaml")

    def save(**texts):
        for name, text in texts.items():
            path = tmp_path / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8")
        return path.relative_to(tmp_path)

    return save


def faults(spec):
    done = cli("lint", spec, "--format", "json")
    found = [each for each in json.loads(done.stdout)["findings"] if each["severity"] == "error"]
    assert done.exit_code == (2 if found else 0)
    return [(f"{each['file']}:{each['line']}", each["id"], each["message"]) for each in found]


def test_a_spec_that_adds_nothing_is_its_base(write):
    spec = write(own=f"extends: {json.dumps(str(ORDERS))}\n")
    assert read_spec(spec, Report()) == read_spec(ORDERS, Report())


def test_what_may_be_overridden_and_what_is_never_inherited(write):
    spec = write(
        team="extends: base.yaml\npolicy: {attempts: 5, revisions: 0}\noutputs: [{path: x}]\n",
        own=f"{HEAD}version: 2.0.0\nextends: team.yaml\npolicy: {{attempts: 4}}\n",
    )
    found = read_spec(spec, Report())
    assert (found.name, found.version, found.outputs) == ("shop_errors", "2.0.0", ())
    assert (found.policy.attempts, found.policy.revisions, found.policy.max_chars) == (4, 0, 8000)


def test_fragments_and_a_base_reached_twice(write):
    spec = write(
        codes=BUSY,
        a="extends: [base.yaml, codes.yaml]\nerrors: {BUSY: {status: 429}}\n",
        sub__b="extends: [../base.yaml, ../codes.yaml]\nerrors: {BUSY: {effect: none}}\n",
        own="extends: [a.yaml, sub\\b.yaml]\n",
    )
    busy = read_spec(spec, Report()).errors["BUSY"]
    assert (busy.message, busy.status, busy.effect) == ("Busy", 429, "none")


def test_a_tool_gains_guards_and_codes(write):
    spec = write(
        imported=f"extends: base.yaml\n{BUSY}tools:\n  pay: {{idempotent: no, errors: BUSY}}\n",
        own="""extends: imported.yaml
errors: {DENIED: {category: permission}}
tools: {pay: {idempotent: false, errors: [DENIED, BUSY]}}
guards: {denied: {tool: pay, code: DENIED}}
""",
    )
    found = read_spec(spec, Report())
    assert (found.tools["pay"].errors, len(found.guards)) == (("BUSY", "DENIED"), 1)


def test_an_alias_in_a_base_is_not_changed_through_one_of_its_uses(write):
    spec = write(
        codes="errors:\n  A: &same {category: other}\n  B: *same\n",
        own="extends: [base.yaml, codes.yaml]\nerrors: {A: {status: 418}}\n",
    )
    assert [each.status for each in read_spec(spec, Report()).errors.values()] == [418, 500]


@pytest.mark.parametrize(
    ("files", "place", "rule", "words"),
    [
        (
            {"a": BUSY, "own": "extends: [base.yaml, a.yaml]\nerrors:\n  BUSY: {message: No}\n"},
            "own.yaml:3",
            "conflict",
            "errors.BUSY.message has another value at a.yaml:2:31",
        ),
        (
            {
                "a": BUSY,
                "b": "\n" + BUSY.replace("message: Busy", "status: 429"),
                "own": "extends: [base.yaml, a.yaml, b.yaml]\n",
            },
            "b.yaml:3",
            "conflict",
            "the code 'BUSY' is defined differently at a.yaml:2:3",
        ),
        (
            {"a": "x-on: [1]\n", "own": "extends: [base.yaml, a.yaml]\nx-on: [true]\n"},
            "own.yaml:2",
            "conflict",
            "a.yaml:1:1",
        ),
        (
            {"a": "errors:\n\n  X: {category: nope}\n", "own": "extends: [base.yaml, a.yaml]\n"},
            "a.yaml:3",
            "unknown-name",
            "nope",
        ),
        (
            {"a": "\ntools: {t: {x: 1}}", "own": "extends: [base.yaml, a.yaml]"},
            "a.yaml:2",
            "unknown-key",
            "x",
        ),
        ({"a": "a: [\n", "own": "extends: a.yaml\n"}, "a.yaml:2", "yaml", "not valid"),
        ({"a": "format: 9\n", "own": "extends: a.yaml\n"}, "a.yaml:1", "format", "newer"),
        ({"a": "extends: own.yaml", "own": "extends: a.yaml"}, "a.yaml:1", "extends", "circle"),
        ({"own": "extends: own.yaml"}, "own.yaml:1", "extends", "circle"),
        ({"own": "extends:\n- base.yaml\n- no.yaml\n"}, "own.yaml:3", "extends", "no.yaml"),
        ({"own": "extends: https://example.com/a.yaml"}, "own.yaml:1", "extends", "remote"),
        ({"own": "extends: {a: b}"}, "own.yaml:1", "extends", "a path"),
        ({"own": "extends: base.yaml\npolicy: {x-a: 1}"}, "own.yaml:2", "unknown-key", "x-a"),
    ],
)
def test_a_fault_points_to_where_it_stands(write, files, place, rule, words):
    ((found_at, found_rule, message),) = faults(write(**files))
    assert (found_at, found_rule) == (place, rule)
    assert words in message


def test_two_bases_may_define_a_code_alike(write):
    assert faults(write(a=BUSY, b=BUSY, own="extends: [base.yaml, a.yaml, b.yaml]")) == []


@pytest.mark.parametrize(("limit", "most"), [("MAX_BYTES", 5000), ("MAX_VALUES", 400)])
def test_the_limits_count_all_files_together(write, monkeypatch, limit, most):
    monkeypatch.setattr(document, limit, most)
    filler = json.dumps(["0123456789"] * 300)
    spec = write(a=f"x-filler: {filler}", own="extends: [base.yaml, a.yaml]")
    assert faults("base.yaml") == []
    assert [rule for _, rule, _ in faults(spec)] == ["limit"]


def test_diff_and_check_follow_a_base(write):
    spec = write(codes=BUSY, own="extends: [base.yaml, codes.yaml]")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        run("git", *command)
    assert cli("generate", spec, "--target", "jsonschema").exit_code == 0
    write(codes=BUSY.replace("BUSY", "SLOW"))
    assert cli("generate", spec, "--target", "jsonschema", "--check").exit_code == 1
    told = cli("diff", "--against", "HEAD", spec).output
    assert "HEAD:codes.yaml:2:3: the code BUSY is gone" in told
    assert "\ncodes.yaml:2:3: note: the code SLOW is new" in told


def test_audit_follows_a_base(write):
    spec = write(codes=BUSY, own="extends: [base.yaml, codes.yaml]")
    failure = {
        "isError": True,
        "errorCategory": "transient",
        "isRetryable": True,
        "message": "Full",
    }
    for code, status in (("BUSY", 0), ("SLOW", 1)):
        record = json.dumps(failure | {"code": code})
        assert cli("audit", "-", "--spec", spec, input=record).exit_code == status


def test_a_spec_survives_a_new_import_of_its_base(write, tmp_path):
    spec = write(
        own=f"extends: imported.yaml\n{BUSY}tools: {{pay: {{errors: [BUSY]}}}}\n"
        "guards: {busy: {tool: pay, code: BUSY, reason: Ask a person.}}"
    )
    pay = {"name": "pay", "inputSchema": {"type": "object"}}
    newer = [{"name": "look", "inputSchema": {"type": "object"}}, pay | {"description": "Pays."}]
    for tools in ([pay], newer):
        (tmp_path / "tools.json").write_text(json.dumps(tools))
        cli("import", "tools", "--force", "--out", "imported.yaml", "tools.json")
        runtime = Built(tmp_path, spec, ["runtime"]).runtime
        assert runtime.decide(runtime.Busy(), tool="pay").reason == "Ask a person."
        assert list(read_spec(spec, Report()).tools) == [each["name"] for each in tools]


@pytest.mark.parametrize("changed", ["codes.yaml", "mine/a.jinja", "mine/new.jinja"])
def test_watch_follows_bases_and_templates(write, tmp_path, changed):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.jinja").write_text("a")
    outputs = "outputs: [{path: out, templates: mine}]"
    runs = watch.changes(write(codes=BUSY, own=f"extends: [base.yaml, codes.yaml]\n{outputs}"))
    next(runs)
    (tmp_path / changed).write_text("# Changed\n" + BUSY)
    waiting = threading.Thread(target=next, args=[runs], daemon=True)
    waiting.start()
    waiting.join(20)
    assert not waiting.is_alive()


def test_editors_take_what_lint_takes():
    accepts = jsonschema_rs.validator_for(json.loads(cli("schema").stdout)).is_valid
    own = {"extends": "base.yaml", "x-team": "a", "errors": {"BUSY": {"x-runbook": [1]}}}
    assert accepts(own)
    assert accepts(yaml.safe_load(STARTER.read_text("utf-8")))
    assert not accepts({"name": "alone"})
    assert not accepts(own | {"policy": {"x-a": 1}})


def test_the_manuals_two_services_and_their_caller(write, tmp_path):
    page = "docs/teams.md"
    base, billing, shipping = blocks(page, "yaml")[:3]
    shutil.copy(STARTER, "starter.yaml")
    write(platform=base, billing=billing, shipping=shipping)
    for name in ("platform", "billing", "shipping"):
        built = Built(tmp_path, tmp_path / f"{name}.yaml", ["runtime"])
        shutil.copytree(built.package, tmp_path / "packages" / built.package.name)
    prints_what_it_says(page, tmp_path / "packages", tmp_path)


def test_nothing_is_lost_on_the_way_through_a_caller_that_holds_only_the_base(write, tmp_path):
    billing = """name: billing
extends: platform.yaml
envelope: {fields: {invoice: {type: string}}}
errors:
  OVER_LIMIT:
    category: business
    alternatives: [Pay first]
    details: {owed: {type: integer, required: true}}
"""
    shipping = "name: shipping\nextends: platform.yaml\nerrors: {LATE: {category: transient}}"
    write(platform=f"extends: base.yaml\n{BUSY}", billing=billing, shipping=shipping)
    base, first, second = (
        Built(tmp_path, tmp_path / f"{name}.yaml", ["runtime"]).runtime
        for name in ("platform", "billing", "shipping")
    )
    for home, failure in [
        (first, first.OverLimit(owed=5, invoice="I-1", partial_results=[1], attempts=2)),
        (second, second.Late(retry_after_ms=5, effect="unknown")),
        (second, second.Busy()),
    ]:
        text = str(failure)
        for hop in (base, first, second, base):
            assert hop.decide(text).action == home.decide(failure).action
            text = hop.dumps(hop.read(text).error)
        assert home.read(text).error == failure.envelope
