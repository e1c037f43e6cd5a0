"""What users stored with a release still opens. The files in `format-1/` are never edited."""

import json
import shutil

import pytest

import errcontract
from conformance.suite import judge
from errcontract.diagnostics import Report
from errcontract.spec import read_spec
from support import FORMAT_1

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
