"""Imports a contract's generated runtime, so that `audit` and `diff` give its very verdicts."""

import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from errcontract.contract import Contract
from errcontract.diagnostics import Report
from errcontract.targets import render_target


@contextmanager
def load_runtime(contract: Contract) -> Iterator[ModuleType]:
    """The generated package, under a name of its own, for the length of a `with` block."""
    with tempfile.TemporaryDirectory(prefix="errcontract_") as folder:
        for path, text in render_target("runtime", contract, Report()).items():
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        name = Path(folder).name
        start = Path(folder, "python", contract.name, "__init__.py")
        spec = importlib.util.spec_from_file_location(name, start)
        assert spec and spec.loader
        package = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(package)
            yield package
        finally:
            for each in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[each]
