"""Both languages get the same seeded input, and must give the same output."""

import json
import random
from collections import Counter

import pytest

from typescript.payloads import Payloads
from typescript.toolchain import call

NOW = 1_767_225_600


class Pair:
    def __init__(self, project, name):
        self.python, self.package = project.built[name].runtime, project.folder / name
        self.make = Payloads(project.built[name].spec, random.Random(name))

    def tool(self):
        return self.make.chance.choice(self.make.tools)

    def agree(self, name, calls, in_python, comparable=lambda result: result):
        """Checks a function on each list of arguments, and gives the results."""
        results = call(self.package, [[name, *arguments] for arguments in calls])
        for arguments, result in zip(calls, results, strict=True):
            expected = json.dumps(in_python(*arguments), sort_keys=True)
            assert json.dumps(comparable(result), sort_keys=True) == expected, arguments
        return results


@pytest.fixture(params=["orders", "renamed", "minimal", "awkward"])
def pair(project, request):
    return Pair(project, request.param)


def test_verdicts(pair):
    def paths(problems):
        return sorted({"/".join(map(str, each["path"])) for each in problems})

    def in_python(payload):
        return paths(each._asdict() for each in pair.python.validate(payload))

    calls = [[pair.make.damaged()] for _ in range(1000)]
    results = pair.agree("validate", calls, in_python, paths)
    assert 100 < results.count([]) < 900


def test_readings_and_decisions(pair):
    def reading(result):
        found = pair.python.read(result)
        return {"kind": found.kind, "error": found.error}

    def decision(result, options):
        action, wait_ms, reason = pair.python.decide(result, **options)
        return {"action": action, "waitMs": wait_ms, "reason": reason}

    results = [pair.make.result() for _ in range(1000)]
    readings = pair.agree("read", [[each] for each in results], reading)
    decisions = pair.agree("decide", [[each, {"tool": pair.tool()}] for each in results], decision)
    assert {each["kind"] for each in readings} == {"ok", "empty", "error"}
    actions = Counter(each["action"] for each in decisions)
    assert min(actions["proceed"], actions["retry"], actions["escalate"]) > 10


def test_redacted_and_cut_text(pair):
    texts = pair.agree("dumps", [[pair.make.heavy()] for _ in range(30)], pair.python.dumps)
    assert any("[redacted]" in text for text in texts)
    assert any("…" in text for text in texts)


def test_responses(pair):
    def in_python(status, headers, body, options):
        return pair.python.classify_http(status, headers, body, **options)

    calls = [[*pair.make.response(), {"now": NOW, "tool": pair.tool()}] for _ in range(500)]
    pair.agree("classifyHttp", calls, in_python)


def test_reports(pair):
    pair.agree("fromReport", [[pair.make.report()] for _ in range(300)], pair.python.from_report)


def test_guard_memory(pair):
    def in_python(tool, results):
        memory = pair.python.GuardMemory()
        return [[memory.record(tool, each), memory.check(tool)] for each in results]

    def history():
        return pair.make.chance.choices([pair.make.valid(), pair.make.damaged(), "Data"], k=6)

    results = pair.agree("remember", [[pair.tool(), history()] for _ in range(100)], in_python)
    assert 0 < sum(steps[-1][1] is not None for steps in results) < 100


def test_recovery(pair):
    def in_python(outcomes, options):
        left = list(outcomes)
        attempt = pair.python.recover(**options)(lambda id: left.pop(0))
        try:
            with pair.python.no_waiting():
                return [attempt(id=7), len(left)]
        except pair.python.ToolFailure as failure:
            return [failure.envelope, len(left)]

    def outcomes():
        return [*(pair.make.valid() for _ in range(pair.make.chance.randint(1, 4))), "Data"]

    calls = [[outcomes(), {"tool": pair.tool()}] for _ in range(300)]
    assert any(outcome == "Data" for outcome, _ in pair.agree("recovered", calls, in_python))
