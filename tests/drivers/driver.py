"""Answers each call on standard input with the generated package whose folder is the argument."""

import importlib
import json
import logging
import sys
from collections import Counter
from inspect import Parameter, Signature
from pathlib import Path

package = Path(sys.argv[1])
sys.path.insert(0, str(package.parent))
runtime = importlib.import_module(package.name)


def validate(payload):
    return sorted({"/".join(map(str, each.path)) for each in runtime.validate(payload)})


def read(result, **options):
    reading = runtime.read(result, **options)
    return {"kind": reading.kind, "error": reading.error}


def decide(result, **options):
    return runtime.decide(result, **options)._asdict()


def construct(name, *message, **options):
    return getattr(runtime, name)(*message, **options).envelope


def remember(*steps):
    memory = runtime.GuardMemory()
    return [getattr(memory, each["call"])(*each["args"], **options_of(each)) for each in steps]


def recover(script):
    runs = Counter()
    try:
        with runtime.no_waiting():
            result = scripted(script, runs)
    except runtime.ToolFailure as failure:
        return {"runs": runs, "failure": failure.envelope}
    return {"runs": runs, "result": result}


def scripted(script, runs):
    """Calls a tool under `recover`. Its attempts go as the script says, and the last repeats."""
    tool, attempts = script["tool"], script["attempts"]

    def work(**_):
        attempt = attempts[min(runs[tool], len(attempts) - 1)]
        runs[tool] += 1
        try:
            for inner in attempt.get("first", ()):
                scripted(inner, runs)
        except runtime.ToolFailure as failure:
            if "reword" in attempt:
                raise failure_of(attempt["reword"]) from failure
            raise
        if "raise" in attempt:
            raise failure_of(attempt["raise"])
        return attempt.get("return")

    arguments = script.get("arguments", {})
    work.__signature__ = Signature([Parameter(name, Parameter.KEYWORD_ONLY) for name in arguments])
    return runtime.recover(tool=tool, idempotent=script.get("idempotent"))(work)(**arguments)


def failure_of(given):
    if given == "timeout":
        return TimeoutError("Timed out")
    if isinstance(given, int):
        return runtime.ToolFailure(runtime.classify_http(given, {}, None))
    return getattr(runtime, given["call"])(*given.get("args", ()), **options_of(given))


def options_of(call):
    return call.get("options", {})


ADAPTED = {each.__name__: each for each in (validate, read, decide, construct, remember, recover)}

logging.disable()
for line in sys.stdin:
    call = json.loads(line)
    function = ADAPTED.get(call["call"]) or getattr(runtime, call["call"])
    print(json.dumps(function(*call["args"], **options_of(call))))
