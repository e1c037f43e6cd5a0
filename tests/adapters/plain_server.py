"""An MCP server that is not on the contract, and notes each run in a file: `plain_server.py FILE`.

Its tools fail with an envelope, unless they are given `text` to return or `flagged` prose.
"""

import json
import sys

HINTS = {"process_refund": {}, "destroy": {"destructiveHint": True}, "look": {"readOnlyHint": True}}
BUSY = {"isError": True, "errorCategory": "transient", "isRetryable": True, "message": "busy"}
FORBIDDEN = {"isError": True, "errorCategory": "permission", "isRetryable": False, "message": "no"}


def answer(method, params):
    if method == "initialize":
        info = {"name": "shop", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        tools = [{"name": name, "annotations": hints} for name, hints in HINTS.items()]
        schema = {"type": "object", "properties": {}}
        return {"tools": [each | {"inputSchema": schema} for each in tools]}
    if method != "tools/call":
        return None
    with open(sys.argv[1], "a") as runs:
        print(params["name"], file=runs)
    given = params.get("arguments") or {}
    envelope = json.dumps(FORBIDDEN if given.get("forbidden") else BUSY)
    text = given.get("text") or given.get("flagged") or envelope
    return {"content": [{"type": "text", "text": text}], "isError": "text" not in given}


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = answer(message["method"], message.get("params"))
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        reply = unknown if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
