"""A small MCP server. Its argument picks a way to behave, and each method goes to stderr."""

import json
import sys

MODE = sys.argv[1]
PAGES = {None: ("first", "a"), "a": ("second", "b"), "b": ("third", None)}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def answer(method, params):
    version = params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion")
    if MODE == "stateless" and version != "2026-07-28":
        return {"error": {"code": -32022, "message": "Unsupported protocol version"}}
    if method == "initialize":
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}}}
    if method != "tools/list" or MODE == "toolless":
        return {"error": {"code": -32601, "message": "Method not found"}}
    name, cursor = PAGES[params.get("cursor")]
    tools = [{"name": name, "inputSchema": {"type": "object"}}]
    return {"result": {"tools": tools, "nextCursor": "a" if MODE == "endless" else cursor}}


for line in sys.stdin:
    request = json.loads(line)
    print(request["method"], file=sys.stderr, flush=True)
    if MODE == "dying":
        sys.exit(3)
    if MODE == "mute" or "id" not in request:
        continue
    if MODE == "noisy":
        print("Listening...\n[1, 2]\n", flush=True)
        send(method="notifications/message", params={})
        send(id=request["id"], method="ping")
        assert json.loads(sys.stdin.readline())["result"] == {}
    send(id=request["id"], **answer(request["method"], request.get("params", {})))
