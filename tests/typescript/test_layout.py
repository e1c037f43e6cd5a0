"""The template tree: it type-checks as it stands, and its imports go one way."""

import graphlib
import re

import pytest

from support import ORDERS, ROOT, Built, run
from typescript.toolchain import TSC

TEMPLATES = ROOT / "templates" / "typescript"
LAYERS = [
    *("_base", "_tables", "_envelope", "_classify", "_results", "_failures", "_recovery"),
    *("adapters", "index.ts"),
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("layout"), ORDERS, ["typescript"]).out / "typescript"


def imports_in(package):
    """Each module of a generated package, with the modules that it imports, types included."""
    return {
        path.relative_to(package): {
            (path.parent / f"{name}.ts").resolve().relative_to(package)
            for name in re.findall(r' from "(.*)\.js";$', path.read_text("utf-8"), re.MULTILINE)
        }
        for path in package.rglob("*.ts")
    }


def test_the_templates_type_check_in_place():
    run(TSC, "--project", TEMPLATES)


def test_imports_go_down_the_layers_and_make_no_circle(package):
    imports = imports_in(package)
    assert {module.parts[0] for module in imports} == set(LAYERS)
    assert sum(map(len, imports.values())) > 100
    upward = [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        if LAYERS.index(other.parts[0]) > LAYERS.index(module.parts[0])
    ]
    assert upward == []
    graphlib.TopologicalSorter(imports).prepare()  # Raises CycleError, which names the circle.


def test_each_stub_is_replaced_by_a_module(package):
    stubs = [path.relative_to(TEMPLATES) for path in TEMPLATES.rglob("*.d.ts")]
    assert stubs
    for stub in stubs:
        assert (package / stub.with_suffix("").with_suffix(".ts")).is_file()
        assert not (package / stub).exists()
    assert not (package / "tsconfig.json").exists()
