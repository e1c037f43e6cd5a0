import pytest

from proxy.harness import Session, quick_spec


@pytest.fixture(scope="session")
def shared_session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    with Session(folder, "--spec", quick_spec(folder)) as session:
        yield session
        session.process.stdin.close()
        assert session.rest() == []
        session.assert_ends(0)


@pytest.fixture
def session(shared_session):
    """A running proxy with the starter's contract. Successes first lift any pause or hold."""
    shared_session.send(id="again", method="tools/list")
    shared_session.receive()
    for tool in ("write", "look", "put", "total"):
        assert "isError" not in shared_session.call(tool)["result"]
    yield shared_session
    shared_session.assert_quiet()
