import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import * as awkward from "./awkward/index.js";
import * as minimal from "./minimal/index.js";
import * as orders from "./orders/index.js";
import * as renamed from "./renamed/index.js";
import { includes } from "./support.js";

const { RefundOverCap, TransientFailure, dumps, read, success, toolResult, validate } = orders;

test("a code's class fills in what the spec says", () => {
  const cause = new Error("below");
  const error = new RefundOverCap({ amountCents: 900, capCents: 500, cause });
  assert.deepEqual(error.envelope, {
    isError: true,
    errorCategory: "business",
    isRetryable: false,
    message: "A refund of 900 cents is over the cap of 500",
    code: "REFUND_OVER_CAP",
    details: { amount_cents: 900, cap_cents: 500 },
    alternatives: ["Ask a supervisor to approve the refund", "Offer store credit up to the cap"],
  });
  assert.ok(error instanceof orders.BusinessFailure);
  includes(error, { name: "RefundOverCap", cause, message: dumps(error.envelope) });
  assert.equal(new orders.RefundForbidden({ message: "No" }).envelope.message, "No");
});

test("a class builds only a valid envelope", () => {
  assert.throws(() => new RefundOverCap({ amountCents: 0, capCents: 1 }), /amount_cents/);
  assert.throws(() => new TransientFailure("Slow", { attempts: 0 }), /attempts/);
  // @ts-expect-error: it needs the cap.
  assert.throws(() => new RefundOverCap({ amountCents: 1 }), /cap_cents: is required/);
  // @ts-expect-error: the class sets the category.
  assert.throws(() => new TransientFailure("Slow", { errorCategory: "other" }), /no option/);
  assert.throws(() => new orders.ToolFailure(success([1])), /not a failure/);
});

test("values that are not JSON never turn one failure into another", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  const hostile = Object.defineProperty({}, "a", { enumerable: true, get: () => assert.fail() });
  const pairs = [
    [new Date(0), "1970-01-01T00:00:00.000Z"],
    [NaN, "NaN"],
    [7n, 7],
    [2n ** 64n, "18446744073709551616"],
    [new Map([[1, new Set([2])]]), { 1: [2] }],
    [Buffer.from("text"), "text"],
    [cycle, ["<cycle>"]],
    [hostile, "<unreadable>"],
    [undefined, null],
    ["\ud800", "\ufffd"],
    [new RangeError("far"), "RangeError: far"],
  ];
  const partialResults = pairs.map(([given]) => given);
  const { envelope } = new TransientFailure("Slow", { partialResults, attemptedQuery: 7 });
  includes(envelope, { partial_results: pairs.map(([, json]) => json), attempted_query: "7" });
  assert.equal(orders.decide(envelope).action, "retry");
  assert.match(validate({ ...envelope, partial_results: cycle })[0]?.message ?? "", /itself/);
  assert.equal(read(hostile).kind, "ok");
});

test("logging a failure shows no secret", () => {
  const error = new RefundOverCap({ amountCents: 9, capCents: 5, cardHolder: "FAKE NAME" });
  assert.equal(error.envelope.details.card_holder, "FAKE NAME");
  assert.doesNotMatch(inspect(error) + JSON.stringify(error), /FAKE/);
});

test("an oversized failure is cut, and says so", () => {
  const partialResults = Array.from({ length: 10_000 }, (_, id) => ({ id }));
  const text = dumps(new TransientFailure(`<${"😀".repeat(200_000)}>`, { partialResults }));
  const sent = read(text).error;
  assert.ok([...text].length <= 8000);
  assert.deepEqual(validate(JSON.parse(text)), []);
  assert.match(sent?.message ?? "", /^<😀+…😀+>$/u);
  assert.deepEqual(Object.keys(sent?.omitted ?? {}), ["message", "partial_results"]);
});

test("other contracts, and other copies", () => {
  const heavy = new renamed.TooHeavy({ grams: 9, from: { schema: "v1" } });
  includes(heavy.envelope, { class: "refused", text: "9 g is over the limit {per parcel}" });
  const bare = new minimal.TransientFailure("Slow");
  assert.deepEqual(bare.envelope, { kind: "transient", text: "Slow" });
  includes(read(bare).error, { kind: "transient", text: "Slow" });
});

test("names that mean something to JavaScript are only names", () => {
  const { envelope } = new awkward.Map_({ proto: "p", cause: 1, n0th: null });
  const details = '{"__proto__":"p","cause":1,"0th":null}';
  assert.equal(
    awkward.dumps(envelope),
    `{"__proto__":"__proto__","toString":"MAP","constructor":"p and 1","valueOf":${details}}`,
  );
  assert.equal(Object.getPrototypeOf(envelope), Object.prototype);
  assert.equal(new awkward.Reading_().envelope.constructor, "a\u2028b $& {}");
  assert.equal(new awkward.Error_({ cause: "a<" }).envelope.cause, "a<");
  assert.throws(() => new awkward.Größe({ cause: "ab" }), /pattern/);
  assert.equal(awkward.classify(new RangeError(), { tool: "__proto__" }).toString, "OBJECT");
  assert.equal(read('{"__proto__": {"isError": true}}').kind, "ok");
});

test("a success says whether it is empty", () => {
  assert.deepEqual(success([], { matches: 0 }), {
    isError: false,
    empty: true,
    matches: 0,
    data: [],
  });
  assert.deepEqual(renamed.success(0), { failed: false, nothing: false, data: 0 });
  assert.equal(read(success(undefined)).kind, "empty");
  assert.throws(() => success([], { matches: -1 }), /matches/);
});

test("JavaScript's own values read as data, or as nothing", () => {
  const kinds = [undefined, new Map(), new Set(), new Date(), new Set([1]), "Error: a history"];
  assert.equal(kinds.map((each) => read(each).kind).join(), "empty,empty,empty,ok,ok,ok");
});

test("each provider's block, an SDK's object and bytes read back as the envelope", () => {
  const { envelope, message } = new TransientFailure("Slow");
  const providers = ["anthropic", "openai-responses", "openai-chat", "gemini", "bedrock", "mcp"];
  const blocks = providers.map((each) => toolResult(envelope, each as orders.Provider, "1"));
  const toolMessage = new (class {
    content = message;
    tool_call_id = "1";
  })();
  for (const each of [...blocks, toolMessage, Buffer.from(message), read(message)]) {
    assert.deepEqual(read(each).error, envelope);
  }
  assert.equal(toolResult(envelope, "anthropic", "1").is_error, true);
  assert.throws(() => toolResult(envelope, "toString" as never, "1"), /choose from/);
});
