"""Shows that redaction takes linear time, on text that is made to be hard for it."""

import sys
import tempfile
import time
from pathlib import Path

import errcontract

UNITS = ["a", "aB", "://a:", "password=", "token: ", '"token":"', 'token=["', "my_key='a", "sk-"]
UNITS += ["eyJaaaaaaaa", "mysql ", "authorization: a ", "<token>", "-----BEGIN PRIVATE KEY-----\n-"]
UNITS += ["token=&quot;", 'token a="b"', "token:\n ", "123456:AA", "token=a.b", "token=***"]
UNITS += ["echo a ", " -u a ", "login(", "value '", "\nA_PASS=", "token    ", "zip ", "token\n  "]
SMALL, LARGE = 50_000, 500_000


def seconds(dumps, unit, length):
    text = unit * (length // len(unit))
    failure = {"errorCategory": "other", "isRetryable": False, "message": text, "my_key": text}
    start = time.process_time()
    dumps(failure)
    return time.process_time() - start


with tempfile.TemporaryDirectory() as folder:
    errcontract.generate(
        Path(__file__).parents[1] / "spec/errors.yaml", out=Path(folder), targets=["runtime"]
    )
    sys.path.insert(0, f"{folder}/python")
    from tool_errors import dumps

    times = {
        unit: [min(seconds(dumps, unit, length) for _ in range(2)) for length in (SMALL, LARGE)]
        for unit in UNITS
    }
growth = max(large / small for small, large in times.values())
slowest = max(large for _, large in times.values()) / (2 * LARGE) * 1e6
print(f"Ten times the text takes at most {growth:.1f} times as long.")
print(f"The hardest of {len(UNITS)} texts takes {slowest:.1f} s for a million characters.")
