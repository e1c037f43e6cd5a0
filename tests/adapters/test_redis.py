"""The guards' memory in a real Redis, which these tests start."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.retry import Retry

from support import FORMAT_1, ORDERS, Built, blocks

KEY = "orders_errors:guards:c"
REFUND = {"conversation": "c", "arguments": {"order_id": "A1"}}


class Server:
    """A Redis of our own, on a socket in a private folder. Its data outlives a restart."""

    def __init__(self, folder):
        self.folder, self.socket = folder, f"{folder}/socket"
        self.start()

    def client(self, **options):
        return redis.Redis(unix_socket_path=self.socket, retry=Retry(NoBackoff(), 0), **options)

    def start(self):
        settings = ["--port", "0", "--unixsocket", self.socket, "--dir", self.folder]
        self.process = subprocess.Popen(["redis-server", *settings], stdout=subprocess.DEVNULL)
        for _ in range(3000):
            try:
                return self.client().ping()
            except redis.ConnectionError:
                time.sleep(0.01)
        raise TimeoutError("redis-server did not start")

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def server():
    if shutil.which("redis-server") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        server = Server(folder)
        yield server
        server.stop()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("redis"), ORDERS, ["redis"])


@pytest.fixture
def rt(built):
    return built.runtime


@pytest.fixture
def worker(built, server):
    """Gives a new memory, with a connection of its own."""
    store = built.module("adapters.redis").RedisStore
    return lambda client=None, **options: built.runtime.GuardMemory(
        store=store(client or server.client(), **options)
    )


def test_workers_share_blocks_holds_and_resets(rt, worker, server):
    one, two = worker(), worker(server.client(decode_responses=True))
    one.record("process_refund", TimeoutError(), **REFUND)
    assert "may have taken effect" in two.check("process_refund", **REFUND)["message"]
    assert b"A1" not in server.client().get(KEY)
    two.record("search_orders", [], conversation="c", arguments={})
    assert one.check("process_refund", **REFUND) is None
    two.record("process_refund", rt.RefundForbidden(), **REFUND)
    assert "is blocked" in one.check("process_refund", conversation="c")["message"]
    assert one.check("process_refund", conversation="d") is None
    assert worker(prefix="staging:").check("process_refund", conversation="c") is None
    one.reset("process_refund", conversation="c")
    assert (two.check("process_refund", **REFUND), server.client().keys()) == (None, [])


def test_two_racing_processes_lose_no_update(built, worker, server):
    conversations, refunds = 40, 9
    script = Path(__file__).with_name("redis_worker.py")
    env = os.environ | {"PYTHONPATH": str(built.package.parent)}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": env}
    command = [sys.executable, "-P", script, server.socket]
    sizes = [str(conversations), str(refunds)]
    with (
        subprocess.Popen([*command, "a", *sizes], **options) as one,
        subprocess.Popen([*command, "b", *sizes], **options) as two,
    ):
        assert [one.stdout.readline(), two.stdout.readline()] == ["ready\n"] * 2
        for _ in range(conversations):
            for process in (one, two):
                print(file=process.stdin, flush=True)
            assert [one.stdout.readline(), two.stdout.readline()] == ["done\n"] * 2
    for saved in server.client().mget(server.client().keys()):
        state = json.loads(saved)["tools"]["process_refund"]
        assert len(state["holds"]) == state["in_a_row"] == 2 * refunds
    assert worker().check("process_refund", conversation="39", arguments={"order_id": "b-8"})


def test_a_change_starts_over_if_another_worker_got_there_first(built, rt, worker, server):
    seen = []

    def edit(state):
        if not seen:
            worker().record("process_refund", rt.RefundForbidden(), conversation="c")
        seen.append(sorted(state))
        state["mine"] = {"in_a_row": 1}

    store = built.module("adapters.redis").RedisStore(server.client())
    store.change("c", edit)
    assert (seen, sorted(store.load("c"))) == ([[], ["process_refund"]], ["mine", "process_refund"])


def test_an_idle_conversation_expires(rt, worker, server):
    memory, client = worker(expiry_seconds=500), server.client()
    memory.record("process_refund", rt.RefundForbidden(), **REFUND)
    assert 400 < client.ttl(KEY) <= 500
    client.expire(KEY, 100)
    assert memory.check("process_refund", **REFUND) and client.ttl(KEY) > 400
    client.pexpire(KEY, 1)
    time.sleep(0.01)
    assert memory.check("process_refund", **REFUND) is None


def test_while_redis_is_down_only_guarded_tools_are_refused(rt, worker, server, caplog):
    memory = worker()
    server.stop()
    for tool in ("process_refund", "shop_process_refund"):
        refusal = memory.check(tool, **REFUND)
        assert "could not be checked" in refusal["message"] and rt.validate(refusal) == []
        assert server.socket not in refusal["message"] and server.socket in caplog.text
    assert memory.check("search_orders", **REFUND) is None
    assert memory.record("search_orders", [], **REFUND) is None
    with pytest.raises(redis.ConnectionError):
        memory.reset(conversation="c")
    server.start()
    assert memory.check("process_refund", **REFUND) is None


def test_what_could_not_be_saved_still_binds_this_worker(rt, worker, server):
    memory, failure = worker(), rt.RefundForbidden()
    server.stop()
    assert memory.record("process_refund", failure, **REFUND) == failure.envelope
    memory.record("send", TimeoutError(), **REFUND)
    server.start()
    assert memory.check("process_refund", **REFUND) and memory.check("send", **REFUND)
    memory.record("search_orders", [], **REFUND)
    assert memory.check("process_refund", **REFUND) and not memory.check("send", **REFUND)
    memory.reset(conversation="c")
    assert memory.check("process_refund", **REFUND) is None


@pytest.mark.parametrize("saved", ["{", "[]", '{"format": 2, "tools": {}}', b"\xff"])
def test_unreadable_state_is_left_alone_and_refuses_until_a_reset(worker, server, saved):
    memory = worker()
    server.client().set(KEY, saved)
    memory.record("search_orders", TimeoutError(), **REFUND)
    assert "could not be checked" in memory.check("process_refund", **REFUND)["message"]
    memory.reset(conversation="c")
    assert memory.check("process_refund", **REFUND) is None


def test_it_reads_the_same_format_as_the_command_hook(worker, server):
    server.client().set(KEY, (FORMAT_1 / "guard-state.json").read_bytes())
    assert "Stored in format 1." in worker().check("process_refund", **REFUND)["message"]


def test_mistakes_in_setting_it_up_are_named(worker):
    with pytest.raises(TypeError, match=r"redis\.asyncio"):
        worker(redis.asyncio.Redis(unix_socket_path="unused"))
    with pytest.raises(ValueError, match="expiry_seconds"):
        worker(expiry_seconds=0.5)


def test_the_manual(rt, server, monkeypatch):
    (source,) = (each for each in blocks("docs/guards.md", "python") if "RedisStore" in each)
    monkeypatch.setenv("REDIS_URL", f"unix://{server.socket}")
    names = {}
    exec(source.replace("orders_errors", rt.__name__), names)
    names["memory"].record("process_refund", rt.RefundForbidden(), conversation="c")
    assert server.client().keys() == [KEY.encode()]
