"""What users stored with a release still opens. The files in `format-1/` are never edited."""

import json
import shutil
import sys
import tarfile

import pytest

import errcontract
from conformance.suite import judge
from errcontract.diagnostics import Report
from errcontract.spec import read_spec
from support import FORMAT_1, run

MINIMAL = FORMAT_1 / "minimal.yaml"


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("edges", [9, 5, 0, 0, 0, 0]),
        ("library", [8, 3, 1, 1, 1, 2]),
        ("minimal", [2, 2, 0, 0, 0, 0]),
        ("orders", [14, 5, 5, 2, 1, 0]),
        ("renamed", [16, 4, 2, 2, 1, 0]),
        ("starter", [14, 5, 0, 0, 0, 0]),
    ],
)
def test_a_spec_opens_whole(build, name, counts):
    spec = FORMAT_1 / f"{name}.yaml"
    found = read_spec(spec, Report())
    parts = (found.envelope.fields, found.categories, found.errors, found.tools, found.guards)
    assert [*map(len, parts), len(found.outputs)] == counts
    built = build(spec)
    envelope = built.runtime.classify(TimeoutError())
    assert judge(built, [json.dumps(envelope), "{}"]) == [True, False]


@pytest.fixture
def vendored(tmp_path):
    """An old output folder, and its spec with a change that reaches both of its files."""
    spec = tmp_path / "errors.yaml"
    spec.write_text(MINIMAL.read_text("utf-8") + "  added: {recovery: escalate}\n", "utf-8")
    return spec, shutil.copytree(FORMAT_1 / "output", tmp_path / "output")


def test_a_manifest_still_vouches_for_its_files(vendored):
    spec, out = vendored
    assert len(errcontract.generate(spec, out=out, targets=["jsonschema"]).written) == 2


def test_a_manifest_still_shows_a_hand_edit(vendored):
    spec, out = vendored
    (out / "schema/error.schema.json").write_text("{}")
    with pytest.raises(errcontract.Error, match="was edited by hand"):
        errcontract.generate(spec, out=out)


def test_a_manifest_still_shows_what_is_stale(vendored):
    spec, out = vendored
    spec.write_text(spec.read_text("utf-8") + "outputs: [{path: output, targets: docs}]\n", "utf-8")
    assert len(errcontract.generate(spec).removed) == 2
    assert not (out / "schema").exists()


@pytest.fixture
def released_output(tmp_path):
    """All that errcontract 0.1 wrote for the orders spec."""
    with tarfile.open(FORMAT_1 / "orders-output.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


def test_generate_takes_over_a_whole_folder_and_leaves_nothing_stale(released_output, tmp_path):
    def files(folder):
        return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}

    done = errcontract.generate(FORMAT_1 / "orders.yaml", out=released_output)
    errcontract.generate(FORMAT_1 / "orders.yaml", out=tmp_path / "fresh")
    assert released_output / "python/orders_errors/_signs.py" in done.removed
    assert files(released_output) == files(tmp_path / "fresh")


def test_pickled_failures_open_whole(build):
    script = """
import json, pickle, sys
import orders_errors

for failure in pickle.load(sys.stdin.buffer):
    again = pickle.loads(pickle.dumps(failure))
    assert type(again) is getattr(orders_errors, type(failure).__name__)
    print(json.dumps([type(again).__name__, again.envelope]))
"""
    package = build(FORMAT_1 / "orders.yaml", "runtime").package
    with (FORMAT_1 / "failures.pickle").open("rb") as stored:
        printed = run(sys.executable, "-c", script, cwd=package.parent, stdin=stored)
    expected = json.loads((FORMAT_1 / "failures.json").read_text("utf-8"))
    assert [json.loads(line) for line in printed.splitlines()] == expected
