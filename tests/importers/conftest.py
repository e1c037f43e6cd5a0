from typing import NamedTuple

import pytest
import yaml

from errcontract import api
from support import Built, cli


class Imported(NamedTuple):
    """A spec that `import` wrote, as a file and as data, and what it said on standard error."""

    path: object
    spec: dict
    notes: str

    def built(self, *targets):
        return Built(self.path.parent, self.path, targets)


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """Runs `import` with some arguments. It must give a spec that lints without faults."""

    def run(*arguments):
        done = cli("import", *arguments)
        assert done.exit_code == 0, done.stderr
        path = tmp_path_factory.mktemp("imported") / "errors.yaml"
        path.write_bytes(done.stdout_bytes)
        assert [str(each) for each in api.lint(path) if each.severity == "error"] == []
        return Imported(path, yaml.load(done.stdout, yaml.CSafeLoader), done.stderr)

    return run
