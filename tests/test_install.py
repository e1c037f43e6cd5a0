import os
import subprocess
import sys
import zipfile
from importlib.metadata import version

import errcontract
from support import ROOT, STARTER, run

UV = ROOT / ".venv-tools" / "bin" / "uv"


def test_a_new_user_from_the_wheel(tmp_path):
    """The wheel goes into a folder of its own, ahead of the checkout, and needs no network."""
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".pyc")]
    site, project = tmp_path / "site", tmp_path / "project"
    options = ["--offline", "--no-deps", "--compile-bytecode", "--python", sys.executable]
    run(UV, "pip", "install", *options, "--target", site, wheel)
    project.mkdir()
    there = {"cwd": project, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = "from errcontract.rendering import templates_folder; print(templates_folder())"
    assert run(sys.executable, "-c", where, **there).startswith(str(site))
    command = site / "bin" / "errcontract"
    assert version("errcontract") in run(command, "--version", **there)
    run(command, "init", **there)
    assert (
        subprocess.run([command, "generate", "--check"], capture_output=True, **there).returncode
        == 1
    )
    run(command, "generate", **there)
    assert not list(project.rglob("__pycache__"))
    assert errcontract.generate(STARTER, out=project / "generated", check=True).diff == ""
