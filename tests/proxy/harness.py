"""A client that speaks to a proxy line by line, with the ledger server behind it."""

import json
import queue
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

from support import spec_data, write_spec

HERE = Path(__file__).parent
PROXY = [sys.executable, "-m", "errcontract", "proxy"]
PATIENCE = 60

_ids = count(1)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def quick_spec(folder, **more):
    """The starter spec with more keys, and with next to no waiting between attempts."""
    spec = spec_data()
    spec["policy"] |= {"backoff_ms": {"initial": 1, "max": 2}} | more.pop("policy", {})
    return write_spec(folder, spec | more)


def envelope(result):
    """The envelope in a result, which must be in the wire form."""
    assert result["isError"] is True
    (text,) = [each["text"] for each in result["content"] if each["type"] == "text"]
    return json.loads(text)


class Session:
    def __init__(self, folder, *options, stubborn=False, stderr=None):
        self._ledger, self._log = folder / "ledger", folder / "stderr"
        server = [sys.executable, "-S", HERE / "ledger_server.py", self._ledger]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*PROXY, *map(str, options), "--", *server, *(["stubborn"] if stubborn else [])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr or log,
            )
        self.send(id="first", method="tools/list")
        assert json.loads(self.process.stdout.readline() or "{}").get("result"), self.log
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(b"")

    def write(self, line):
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def send(self, **members):
        self.write(json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n")

    def line(self):
        """The next line from the proxy. Nothing is read until the first is asked for."""
        if self._reader.ident is None:
            self._reader.start()
        return self._lines.get(timeout=PATIENCE)

    def receive(self):
        return json.loads(self.line())

    def rest(self):
        """Every message until the proxy's output ends."""
        return [json.loads(line) for line in iter(self.line, b"")]

    def start(self, tool, *plan, key=None, **params):
        """Sends a call, and gives its id, which is also its key unless one is given."""
        request = next(_ids)
        arguments = {"key": key or request} | ({"plan": plan} if plan else {})
        params |= {"name": tool, "arguments": arguments}
        self.send(id=request, method="tools/call", params=params)
        return request

    def call(self, tool, *plan, **options):
        """Makes a call, and gives the answer, which must be the next message."""
        request = self.start(tool, *plan, **options)
        answer = self.receive()
        assert answer["id"] == request
        return answer

    def failure(self, tool, *plan, **options):
        return envelope(self.call(tool, *plan, **options)["result"])

    def assert_quiet(self):
        """Checks that the session goes on, and that no message was on its way."""
        request = next(_ids)
        self.send(id=request, method="ping")
        assert self.receive() == {"jsonrpc": "2.0", "id": request, "result": {}}

    @property
    def ledger_lines(self):
        return [each for each in self._ledger.read_bytes().splitlines(True) if each[-1:] == b"\n"]

    def received(self, method):
        """The messages of one method that reached the server."""
        messages = (json.loads(line) for line in self.ledger_lines)
        return [each for each in messages if "method" in each and each["method"] == method]

    def runs(self, key):
        """The attempts at a call that reached the server."""
        calls = self.received("tools/call")
        return [each for each in calls if each["params"]["arguments"].get("key") == key]

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def assert_ends(self, code):
        """Checks the proxy's exit code, and that it leaves none of the server's processes."""
        assert self.process.wait(PATIENCE) == code, self.log
        assert "Traceback" not in self.log
        pids = json.loads(self.ledger_lines[0])["pids"]
        eventually(lambda: not any(map(is_running, pids)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)
