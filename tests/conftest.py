import gc
import logging
import os

import pytest
from hypothesis import HealthCheck, settings

from support import MINIMAL, ORDERS, RENAMED, STARTER, Built

gc.set_threshold(50_000)  # With every SDK imported, each full collection is slow.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Many processes import the same generated code.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    FASTMCP_CHECK_FOR_UPDATES="off",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    NO_PROXY="127.0.0.1,localhost",
)
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def default_log_level():
    """Celery's worker and MCP's servers set the root logger's level, and leave it so."""
    logging.getLogger().setLevel(logging.WARNING)


@pytest.fixture
def build(tmp_path_factory):
    """Generates a spec, given as a path, text or data: `build(spec, "runtime", "pydantic")`."""
    return lambda spec, *targets: Built(tmp_path_factory.mktemp("built"), spec, targets)


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("starter"), STARTER)


@pytest.fixture(scope="session")
def orders(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("orders"), ORDERS)


@pytest.fixture(scope="session")
def renamed(tmp_path_factory):
    """A contract whose wire names and categories all differ from the starter's."""
    return Built(tmp_path_factory.mktemp("renamed"), RENAMED)


@pytest.fixture(scope="session")
def minimal(tmp_path_factory):
    """A contract with only the two mandatory roles."""
    return Built(tmp_path_factory.mktemp("minimal"), MINIMAL)
