"""Rewrites each golden case's output from its spec. `make goldens` runs this."""

import shutil
import tempfile
from pathlib import Path

import errcontract
from support import GOLDEN_SPECS, GOLDENS, golden_files

for name, spec in GOLDEN_SPECS.items():
    output = GOLDENS / name / "output"
    shutil.rmtree(output, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        errcontract.generate(spec, out=scratch)
        for path, text in golden_files(Path(scratch)).items():
            (output / path).parent.mkdir(parents=True, exist_ok=True)
            (output / path).write_text(text, "utf-8", newline="\n")
