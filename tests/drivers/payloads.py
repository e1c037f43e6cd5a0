"""Seeded results and responses that are near enough to real ones to reach every branch."""

import json

from support import spec_data

_ODD = [None, True, False, 0, 1, 2, 3, -1, 1.5, 40_000, "", " ", "true", "false", "none", "unknown"]
_ODD += ["😀" * 301, "Transient", "quota", [], {}, ["Wait"], [1], {"a": None}, {"message": 2}]
_ODD += [{"__proto__": {"isError": True}}, "constructor", "error", "text", '{"error": "x"}']
_KEYS = ["__proto__", "constructor", "toString", "error", "content", "is_error", "isError", "type"]
_KEYS += ["status", "unreadable", "text", "response", "name", "result", "empty", "nothing", "😀"]
_SECRETS = [
    "http://user:hunter22@127.0.0.1/?key=FAKE123&page=2",
    "Authorization: Bearer abc.def-123456",
    "password=one\xa0two and more",
    {"api_key": "FAKE-VALUE", "note": "was FAKE-VALUE", "nextToken": "kept"},
    [["Cookie", "id=FAKE456"], ["Accept", "*/*"]],
    {"card_holder": "FAKE NAME", "recipient": "FAKE PLACE"},
]
_BULK = ['é"\n😀' * 2500, [{"id": f"o-{n}"} for n in range(700)]]
_BULK += [{f"key{n}": "x" * n for n in range(150)}]
_BY_TYPE = {"string": "FAKE text", "integer": 5, "array": ["id"]}
_BY_ROLE = {
    "flag": [True],
    "retryable": [True, True, False],
    "message": ["It failed", "Ünï 😀"],
    "category_detail": ["quota"],
    "retry_after_ms": [0, 1500, 40_000],
    "effect": ["none", "unknown"],
    "attempts": [1, 2, 3],
    "alternatives": [["Wait"], []],
    "attempted_query": [{"sku": "K-1"}],
    "partial_results": [[1], [1, 2, 3]],
    "omitted": [{"message": 4}],
}
_WAITS = ["0", "7", "1.5", "-1", "2, 9", "soon", "", "9" * 30, "1767225690", "1767225690123"]
_WAITS += ["Thu, 01 Jan 2026 00:02:00 GMT", "Thursday, 01-Jan-26 00:02:00 GMT"]
_WAITS += ["Thu Jan  1 00:02:00 2026", "Friday, 31-Dec-99 23:59:59 GMT"]
_HEADERS = {
    **dict.fromkeys(["Retry-After", "retry-after-ms", "X-RateLimit-Reset", "Date"], _WAITS),
    "x-ratelimit-remaining": ["0", "12"],
    "X-Should-Retry": ["true", "False"],
    "x-amzn-errortype": ["ThrottlingException:x", "a#AccessDenied", "constructor"],
}
_BODIES = [None, "", "<Error><Code>SlowDown</Code><Message>Wait</Message></Error>", "[1", "7"]
_BODIES += ["A Secondary Rate Limit", '{"error": {"type": "insufficient_quota", "message": "No"}}']
_BODIES += ['{"error": {"details": [{"retryDelay": "2.5s"}]}}', '{"code": "__proto__"}']
_BODIES += ['{"errors": [{"reason": "rateLimitExceeded"}, {"code": "card_declined"}]}', _SECRETS[0]]


class Payloads:
    def __init__(self, spec, chance):
        self.spec, self.chance = spec_data(spec), chance
        self.fields = self.spec["envelope"]["fields"]
        self.tools = [*self.spec.get("tools", ()), "unlisted"]

    def tool(self):
        return self.chance.choice(self.tools)

    def valid(self):
        """An envelope that keeps the contract, or nearly."""
        pick, errors = self.chance.choice, self.spec.get("errors", {})
        by_role = {role: pick(values) for role, values in _BY_ROLE.items()}
        by_role["category"] = pick([*self.spec["categories"], next(iter(self.spec["categories"]))])
        envelope, always = {}, {"category"}
        if errors and self.chance.random() < 0.5:
            code = pick(list(errors))
            details = errors[code].get("details", {}).items()
            by_role |= {"code": code, "category": errors[code]["category"]}
            by_role["details"] = {k: _BY_TYPE.get(str(v.get("type"))) for k, v in details}
            always |= {"code", "details"}
        for name, field in self.fields.items():
            role = field.get("role")
            wanted = field.get("required") or role in always or self.chance.random() < 0.3
            if wanted and role in by_role:
                envelope[name] = by_role[role]
        return envelope

    def damaged(self, extras=()):
        pick, envelope = self.chance.choice, self.valid()
        values = [*_ODD, *self.spec["categories"], *self.spec.get("errors", ())]
        for _ in range(pick([0, 0, 1, 1, 2, 4])):
            name = pick([*self.fields, *envelope, *envelope, pick(_KEYS)])
            change = self.chance.random()
            if change < 0.2:
                envelope.pop(name, None)
            elif change < 0.3 and name in envelope and not name.isdigit():
                envelope[name.upper()] = envelope.pop(name)
            elif isinstance(envelope.get(name), dict) and envelope[name] and change < 0.7:
                envelope[name] = envelope[name] | {pick(list(envelope[name])): pick(values)}
            else:
                envelope[name] = pick(values)
        for extra in extras:
            envelope[pick([*self.fields, "extra"])] = extra
        return envelope

    def heavy(self):
        """A failure with secrets in it, and often too much of something."""
        extras = self.chance.sample(_SECRETS, 2)
        extras += self.chance.sample(_BULK, self.chance.choice([0, 0, 1, 2]))
        return {"error": self.damaged(extras) | {"note": "It failed"}}

    def result(self):
        """An envelope or other data, within as many as three transports' wrappers."""
        pick = self.chance.choice
        value = pick([self.damaged()] * 4 + [pick(_ODD), {pick(_KEYS): pick(_ODD)}])
        for _ in range(pick([0, 1, 1, 2, 3])):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            block, flag = {"type": "text", "text": text}, pick([True, True, False, "no", None])
            value = pick(
                [
                    text,
                    text[: self.chance.randint(0, len(text))],
                    text.replace("1.5", "NaN"),
                    f"Error executing tool find: {text}",
                    f"\ufeff {text} and so on",
                    [block],
                    {"content": [block], "isError": flag},
                    {"content": [{"type": "text", "text": "First"}, block], "isError": flag},
                    {"content": pick([[], [block]]), "structuredContent": value, "isError": flag},
                    {"content": [{"type": "text", "text": ""}], "structuredContent": value},
                    {"content": [], "structuredContent": {"result": value}},
                    {"type": "tool_result", "content": text, "is_error": flag},
                    {"type": "function_call_output", "output": text},
                    {"toolResult": {"toolUseId": "1", "status": "error", "content": [block]}},
                    {"functionResponse": {"name": "find", "response": {"error": value}}},
                    {"jsonrpc": "2.0", pick(["result", "error"]): value},
                    {"error": value, **pick([{}, {"id": 1}])},
                ]
            )
        return value

    def report(self):
        """The arguments of a `report_error` call."""
        arguments = {}
        for name, value in self.damaged().items():
            encoded = self.chance.random() < 0.3 and not name.isdigit()
            arguments[f"{name}_json" if encoded else name] = json.dumps(value) if encoded else value
        text = json.dumps(arguments)
        return self.chance.choice([arguments, arguments, text, text[:-9]])

    def response(self):
        pick = self.chance.choice
        status = pick([302, 400, 401, 403, 403, 409, 413, 423, 429, 429, 500, 501, 503, 529, 600])
        names = self.chance.sample(list(_HEADERS), pick([0, 1, 2, 4]))
        return [status, {name: pick(_HEADERS[name]) for name in names}, pick(_BODIES)]
