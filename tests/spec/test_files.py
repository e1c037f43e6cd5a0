"""A spec as people save and type it."""

import pytest

from errcontract import SpecError
from errcontract.diagnostics import Report
from errcontract.spec import read_spec
from errcontract.spec.document import MAX_BYTES
from support import MINIMAL, STARTER, cli

CLEAN = STARTER.read_text("utf-8").replace("How a tool", "Hôw a 😀 tool")
BARE = MINIMAL.read_text("utf-8")


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "errors.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_spec(path, Report())

    return load


def with_field(rules):
    return BARE.replace("categories:", f"    extra: {rules}\ncategories:")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"---\n{CLEAN}...\n".encode(),
        f"{CLEAN}---\n".encode(),
        CLEAN.replace("true", "yes").replace("Always yes", "Always true").encode(),
        CLEAN.replace("required: true", 'required: "True"').replace("30000", "30_000").encode(),
        f"{CLEAN}errors:\ntools: null\nguards: ~\noutputs:\n".encode(),
    ],
    ids=range(10),
)
def test_other_forms_give_the_same_contract(load, saved):
    assert load(saved) == load(CLEAN)


def test_anchors_and_merge_keys(load):
    merged = BARE.replace(
        "{role: category, required: true}", "&base {role: category, required: on}"
    )
    merged = merged.replace("{role: message, required: true}", "{role: message, <<: *base}")
    assert load(merged) == load(BARE)


@pytest.mark.parametrize(
    ("rules", "values"),
    [
        ("{type: string, enum: [no, on, 1.10, 010, 2026-01-02, null]}", None),
        ("{type: integer, enum: [010, 1_000]}", [10, 1000]),
        ("{type: boolean, enum: [yes]}", [True]),
        ("{type: [string, null], enum: [NO, null, 'null']}", ["NO", None, "null"]),
        ("{enum: [no, 1.5, 010, true, '1']}", ["no", 1.5, "010", True, "1"]),
    ],
)
def test_a_scalar_means_what_its_place_calls_for(load, rules, values):
    found = load(with_field(rules)).envelope.fields[-1].shape.enum
    assert repr(list(found)) == repr(values or ["no", "on", "1.10", "010", "2026-01-02", "null"])


def test_names_stay_as_typed(load):
    contract = load(f"{BARE}  no: {{description: 1.10}}\n  404:\nversion: 1.10\n")
    assert list(contract.categories)[2:] == ["no", "404"]
    assert (contract.version, contract.categories["no"].description) == ("1.10", "1.10")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "a spec is a mapping"),
        (b"- a\n", "a spec is a mapping"),
        (b"format: 1\nname: caf\xe9\n", ":2:10: the file is not UTF-8"),
        (b"format: 1\nname: a\x00b\n", ":2:8: YAML does not allow"),
        (b"format: 1\nenvelope:\n\tfields:\n", ":3:1: not valid YAML"),
        (b"```yaml\nformat: 1\n```\n", "Markdown fence"),
        ("format: 1\nname:\u00a0a\nenvelope:\n".encode(), "no-break spaces"),
        (b"a: 1\n" * 5000, "stopped after 1,000 faults"),
        (b"".join(b"key%d: 1\n" % n for n in range(5000)), "stopped after 1,000 faults"),
        (b"format: 2\nnew: thing\n", "format 2 is newer"),
        (b"a: 1\n---\nb: 2\n", ":3:1: a second document"),
        (b"a: !!python/object/apply:os.getcwd []\n", "is not read"),
        (b"a: &a [*a]\n", "no anchor &a"),
        (b"a: " + b"[" * 200 + b"]" * 200, "64 levels"),
        (b"a: " + b"[" * 200_000, "level"),
        (BOMB.encode(), "with aliases expanded"),
        (TOWER.encode(), "64 levels"),
        (b"#" * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusals_name_their_cause(load, content, said):
    with pytest.raises(SpecError) as raised:
        load(content)
    assert said in str(raised.value)


def test_a_missing_spec_points_to_init(tmp_path):
    done = cli("generate", tmp_path / "none.yaml")
    assert done.exit_code == 2
    assert "errcontract init" in done.output
