"""Measures `errcontract audit` in CPU time, start-up included: the best of three runs."""

import json
import os
import sys
import tempfile
from pathlib import Path

SPEC = Path(__file__).resolve().parents[1] / "examples" / "orders" / "errors.yaml"


def envelope(number: int) -> dict[str, object]:
    """A failure whose texts all differ from the next one's. Every tenth draws a warning."""
    query = {"attempted_query": {"customer_id": f"c-{number}", "status": "open"}}
    return {
        "isError": True,
        "errorCategory": "transient",
        "isRetryable": True,
        "message": f"orders-{number} did not answer within 3000 ms",
        "code": "UPSTREAM_TIMEOUT",
        "effect": "unknown",
        "details": {"service": f"orders-{number}", "timeout_ms": 3000},
        **(query if number % 10 else {}),
    }


def response(number: int, *, failed: bool) -> dict[str, object]:
    """An MCP result in a JSON-RPC response."""
    body = envelope(number) if failed else [{"id": f"o-{number}", "total_cents": 1250}] * 3
    result = {"content": [{"type": "text", "text": json.dumps(body)}], "isError": failed}
    return {"jsonrpc": "2.0", "id": number, "result": result}


WORKLOADS = {
    "JSON-RPC, one in five a failure": lambda n: response(n, failed=n % 5 == 0),
    "JSON-RPC, all failures": lambda n: response(n, failed=True),
}


def measure(file: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one run."""
    command = [sys.executable, "-m", "errcontract", "audit", file, "--spec", str(SPEC)]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit("the audit failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    for name, make in WORKLOADS.items():
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(json.dumps(make(number)) + "\n" for number in range(count))
            file.flush()
            seconds, megabytes = min(measure(file.name) for _ in range(3))
        print(f"{name:34}{count / seconds:9,.0f} records a second {megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
