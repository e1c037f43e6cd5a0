"""Runs the examples of the pages on retries, observing and testing."""

import os
import sys

import pytest

from support import ORDERS, Built, blocks, prints_what_it_says, run


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    built = Built(tmp_path_factory.mktemp("pages"), ORDERS, ["otel", "testing", "langchain"])
    return built.package.parent


@pytest.mark.parametrize("page", ["docs/retries.md", "docs/observing.md"])
def test_python_examples(page, packages, tmp_path):
    prints_what_it_says(page, packages, tmp_path)


def test_the_agent_is_run_through_every_code(packages, tmp_path):
    (tmp_path / "test_agent.py").write_text(*blocks("docs/testing.md", "python"))
    env = os.environ | {"PYTHONPATH": str(packages), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert "4 passed" in run(sys.executable, "-m", "pytest", "-q", cwd=tmp_path, env=env)
