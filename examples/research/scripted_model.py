"""Stands in for Anthropic's Messages API. It follows fixed rules, on what each request holds."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

Json = dict[str, Any]

FIRST_CALLS: dict[str, tuple[str, Json]] = {
    "news": ("search_news", {"query": "heat pumps"}),
    "market": ("get_market_report", {"subject": "heat pumps"}),
    "patents": ("read_patents", {"page": 1}),
}


def as_subagent(messages: list[Json]) -> Json:
    """Calls the task's tool, follows its pages, and reports a failure that it is given."""

    def call(name: str, arguments: Json) -> Json:
        return {"type": "tool_use", "id": f"call_{len(messages)}", "name": name, "input": arguments}

    last = messages[-1]["content"]
    if isinstance(last, str):
        return call(*next(first for topic, first in FIRST_CALLS.items() if topic in last))
    result = json.loads(last[0]["content"])
    if last[0].get("is_error"):
        kept = ("isError", "errorCategory", "isRetryable", "message", "alternatives")
        return call("report_error", {key: result[key] for key in kept if key in result})
    if "next_page" in result:
        return call("read_patents", {"page": result["next_page"]})
    return {"type": "text", "text": ". ".join(result) + "."}


def as_coordinator(messages: list[Json]) -> Json:
    """Lists the findings, and then each gap."""
    findings = json.loads(messages[-1]["content"])
    lines = [f"On {name}: {text}" for name, text in findings["results"].items()]
    for name, gap in findings["gaps"].items():
        lines.append(f"Gap in {name}: {gap['message']}")
        lines += [f"  Instead: {each}" for each in gap.get("alternatives", ())]
        lines += [f"  Found so far: {each}" for each in gap.get("partial_results", ())]
    return {"type": "text", "text": "\n".join(lines)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        block = (as_subagent if "tools" in request else as_coordinator)(request["messages"])
        reply = {
            "id": "msg_scripted",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [block],
            "stop_reason": "tool_use" if block["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def start() -> str:
    """Serves on loopback until the program ends. Gives the base URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
