from functools import cache

import pytest

from drivers import Runtimes
from support import CASES, GOLDEN_SPECS, STARTER

SPECS = {"starter": STARTER, **GOLDEN_SPECS}


@pytest.fixture(scope="session")
def runtimes(tmp_path_factory):
    """Gives the runtimes of a spec, by the name that cases know it by."""

    @cache
    def build(name):
        spec = SPECS.get(name, CASES / "specs" / f"{name}.yaml")
        return Runtimes(tmp_path_factory.mktemp(name), spec)

    return build
