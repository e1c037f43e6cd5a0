import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

import errcontract
from errcontract.output import MANIFEST
from support import STARTER, cli

MODELS = "generated/python/tool_errors/models.py"
FEW = ("--target", "pydantic", "--target", "jsonschema")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("init").exit_code == 0
    return tmp_path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def snapshot(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each: (each.read_bytes(), each.stat().st_mtime_ns) for each in files}


def test_init_writes_the_starter_and_never_overwrites(project):
    spec = project / "spec/errors.yaml"
    assert spec.read_bytes() == STARTER.read_bytes()
    spec.write_text("mine")
    assert cli("init").exit_code == 2
    assert spec.read_text() == "mine"


def test_a_second_run_touches_nothing_even_with_crlf(project):
    cli("generate")
    for path, (data, _) in snapshot(project / "generated").items():
        path.write_bytes(data.replace(b"\n", b"\r\n"))
    before = snapshot(project)
    assert cli("generate", "--check").exit_code == 0
    assert cli("generate").output == "Up to date.\n"
    assert snapshot(project) == before
    edit(project / "spec/errors.yaml", "Why the call failed.", "Why.")
    assert cli("generate").exit_code == 0


def test_check_shows_the_drift_and_writes_nothing(project):
    assert "missing: " + MODELS in cli("generate", "--check").output
    cli("generate", *FEW)
    edit(project / "spec/errors.yaml", "Why the call failed.", "Why.")
    before = snapshot(project)
    done = cli("generate", "--check", *FEW)
    assert done.exit_code == 1
    assert '-    """Why the call failed."""\n+    """Why."""' in done.output
    assert snapshot(project) == before


@pytest.mark.parametrize(("first", "why"), [(True, "edited by hand"), (False, "not generated")])
def test_other_peoples_text_is_overwritten_only_by_force(project, first, why):
    if first:
        cli("generate", *FEW)
    (project / MODELS).parent.mkdir(parents=True, exist_ok=True)
    (project / MODELS).write_text("mine")
    before = snapshot(project)
    done = cli("generate")
    assert (done.exit_code, why in done.output) == (2, True)
    assert snapshot(project) == before
    assert cli("generate", "--force").exit_code == 0
    assert "ToolError" in (project / MODELS).read_text("utf-8")


def test_stale_files_go_but_edits_and_strangers_stay(project):
    cli("generate")
    old = project / "generated/python/tool_errors"
    (old / "notes.txt").write_text("mine")
    (old / "typeddicts.py").write_text("edited")
    edit(project / "spec/errors.yaml", "name: tool_errors", "name: shop_errors")
    assert cli("generate", "--check").exit_code == 1
    assert "kept, as it was edited" in cli("generate", "--force").output
    assert sorted(each.name for each in old.iterdir()) == ["notes.txt", "typeddicts.py"]


def test_one_target_leaves_the_others_alone_and_still_known(project):
    cli("generate")
    before = snapshot(project / "generated/python")
    edit(project / "spec/errors.yaml", "Why the call failed.", "Why.")
    cli("generate", "--target", "jsonschema")
    assert snapshot(project / "generated/python") == before
    assert cli("generate").exit_code == 0


def test_a_forged_manifest_deletes_nothing(project):
    cli("generate", *FEW)
    manifest = json.loads((project / "generated" / MANIFEST).read_text())
    files = manifest["targets"]["pydantic"]
    (digest,) = files.values()
    victims = [project / "victim.py", project / "generated/victim.py"]
    for each in victims:
        each.write_bytes((project / MODELS).read_bytes())
    (project / "generated/python/link").symlink_to(project)
    names = ["../victim.py", str(victims[0]), "python/link/victim.py", "python/../victim.py"]
    files |= dict.fromkeys([*names, "victim.py", "python", "", "\0"], digest)
    (project / "generated" / MANIFEST).write_text(json.dumps(manifest))
    assert cli("generate", "--force").exit_code == 0
    assert all(each.exists() for each in victims)


def test_a_link_never_leads_writing_outside(project):
    (project / "generated").mkdir()
    (project / "generated/schema").symlink_to(project / "spec")
    assert cli("generate", "--force").exit_code == 2
    assert os.listdir(project / "spec") == ["errors.yaml"]


@pytest.mark.parametrize(("text", "said"), [("<<<<<<<", "damaged"), ('{"format": 2}', "newer")])
def test_an_unreadable_manifest_is_named(project, text, said):
    cli("generate", *FEW)
    (project / "generated" / MANIFEST).write_text(text)
    assert said in cli("generate", *FEW).output


@pytest.mark.parametrize("completed", range(5))
def test_an_interrupted_run_is_mended_by_the_next(project, monkeypatch, completed):
    spec, real, calls = project / "spec/errors.yaml", os.replace, iter(range(completed))
    cli("generate", *FEW)

    def interrupt(*paths):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        real(*paths)

    edit(spec, "Why the call failed.", "Why, second.")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupt)
        errcontract.generate(targets=["pydantic", "jsonschema"])
    edit(spec, "Why, second.", "Why, third.")
    assert cli("generate", *FEW).exit_code == 0
    errcontract.generate(out="fresh", targets=["pydantic", "jsonschema"])
    mended, fresh = (
        {path.name: data for path, (data, _) in snapshot(project / name).items()}
        for name in ("generated", "fresh")
    )
    assert mended == fresh


def test_outputs_vendor_chosen_parts_from_any_folder(project, monkeypatch):
    spec = project / "spec/errors.yaml"
    listed = "outputs:\n- {path: ../api, targets: [mcp]}\n- {path: ../web, targets: typescript}\n"
    spec.write_text(spec.read_text("utf-8") + listed, "utf-8")
    monkeypatch.chdir(project.parent)
    assert cli("generate", spec).exit_code == 0
    assert sorted(os.listdir(project)) == ["api", "spec", "web"]
    assert sorted(os.listdir(project / "web")) == [MANIFEST, "typescript"]
    assert (project / "api/python/tool_errors/__init__.py").exists()
    assert "no entry of 'outputs'" in cli("generate", spec, "--target", "docs").output
    edit(spec, "[mcp]", "[pydantic]")
    cli("generate", spec)
    assert os.listdir(project / "api/python/tool_errors") == ["models.py"]


def test_bad_usage_is_explained(project):
    assert "did you mean 'pydantic'?" in cli("generate", "--target", "pydantik").output
    (project / "generated").write_text("a file")
    done = cli("generate")
    assert (done.exit_code, "cannot write" in done.output) == (2, True)


def test_watch_outlives_a_broken_spec(project):
    command = [sys.executable, "-u", "-m", "errcontract", "generate", "--watch", *FEW]
    spec = project / "spec/errors.yaml"
    with (project / "log").open("w") as log:
        watcher = subprocess.Popen(command, stdout=log, stderr=log)

    def wait_for(path, text):
        for _ in range(600):
            if path.exists() and text in path.read_text("utf-8"):
                return
            time.sleep(0.05)
        pytest.fail(f"{text!r} never appeared")

    try:
        wait_for(project / "log", "written")
        edit(spec, "policy:", "polcy:")
        wait_for(project / "log", "did you mean 'policy'?")
        edit(spec, "polcy:", "  quota: {}\npolicy:")
        wait_for(project / MODELS, "QUOTA")
    finally:
        watcher.terminate()
        watcher.wait()


def test_the_version_is_in_the_manifest_alone_and_is_no_drift(project):
    cli("generate")
    ours, manifest = version("errcontract"), project / "generated" / MANIFEST
    files = snapshot(project / "generated")
    assert [path for path, (data, _) in files.items() if ours.encode() in data] == [manifest]
    edit(manifest, f'"errcontract": "{ours}"', '"errcontract": "9.9.9"')
    before = snapshot(project)
    assert cli("generate", "--check").exit_code == 0
    assert cli("generate").output == "Up to date.\n"
    assert snapshot(project) == before


def test_runs_into_one_folder_take_turns(project):
    targets = ["pydantic", "typeddict", "jsonschema", "tools", "docs", "typescript"]
    for out in (project / f"round_{number}" for number in range(5)):
        with ThreadPoolExecutor(len(targets)) as pool:
            runs = [pool.submit(errcontract.generate, out=out, targets=[name]) for name in targets]
        assert all(each.result().written for each in runs)
        assert json.loads((out / MANIFEST).read_text())["targets"].keys() == set(targets)


@pytest.mark.parametrize("stored_by_0_1", [False, True])
def test_another_contract_cannot_take_over_a_folder(project, stored_by_0_1):
    cli("generate", *FEW)
    if stored_by_0_1:
        manifest = project / "generated" / MANIFEST
        targets = json.loads(manifest.read_text())["targets"]
        manifest.write_text(json.dumps({"format": 1, "targets": targets}))
    other = project / "other.yaml"
    other.write_text(STARTER.read_text("utf-8").replace("tool_errors", "shop_errors"), "utf-8")
    before = snapshot(project)
    refused = cli("generate", other, *FEW)
    assert (refused.exit_code, snapshot(project)) == (2, before)
    assert "another contract, tool_errors" in refused.output
    assert cli("generate", other, "--force", *FEW).exit_code == 0
    assert not (project / MODELS).exists()


def test_a_spec_may_move_and_then_get_a_new_name(project):
    cli("generate", *FEW)
    moved = (project / "spec/errors.yaml").rename(project / "moved.yaml")
    assert cli("generate", moved, *FEW).output == "Up to date.\n"
    edit(moved, "tool_errors", "shop_errors")
    assert cli("generate", moved, *FEW).exit_code == 0
    assert [each.name for each in (project / "generated/python").iterdir()] == ["shop_errors"]


def test_an_opt_in_target_is_kept_up_to_date_until_its_files_are_deleted(project):
    adapter = project / "generated/python/tool_errors/adapters/redis.py"
    cli("generate")
    assert not adapter.exists()
    cli("generate", "--target", "redis")
    assert cli("generate").output == "Up to date.\n"
    assert adapter.exists()
    adapter.unlink()
    assert cli("generate").exit_code == 0
    assert not adapter.exists()
