import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import * as minimal from "./minimal/index.js";
import {
  GuardMemory,
  RateLimited,
  RefundForbidden,
  ToolFailure,
  TransientFailure,
  classifyHttp,
  gather,
  noWaiting,
  recover,
} from "./orders/index.js";
import { closedAddress, failure, includes, logged, never, rejection, serve } from "./support.js";

async function request(url: string, init?: RequestInit): Promise<string> {
  const response = await fetch(url, init);
  const body = await response.text();
  if (!response.ok) throw new ToolFailure(classifyHttp(response.status, response.headers, body));
  return body;
}

function fails(error: Error = new TransientFailure("Slow")): () => Promise<never> {
  return () => Promise.reject(error);
}

test("brief faults are absorbed, and logged", async (t) => {
  const log = logged(t);
  const statuses = [503, 200];
  const url = await serve(t, (_, out) => out.writeHead(statuses.shift() ?? 500).end("rows"));
  const addresses = [await closedAddress(), url, url];
  const search = recover({ tool: "search_orders" })(() => request(addresses.shift() ?? ""));
  assert.equal(await search(), "rows");
  assert.equal(log.length, 2);
});

test("a write that got no answer is not repeated", async (t) => {
  logged(t);
  let posts = 0;
  const url = await serve(t, (incoming) => {
    posts += 1;
    incoming.socket.destroy();
  });
  const send = recover()((to: string) => request(url, { method: "POST", body: to }));
  const { envelope } = await failure(send("someone"));
  includes(envelope, { effect: "unknown", isRetryable: false });
  assert.deepEqual([posts, envelope.attempted_query], [1, { args: ["someone"] }]);
  assert.match(envelope.message, /check the outcome/);
});

test("what goes up has the call, the best partial results and the user's class", async (t) => {
  logged(t);
  class Stalled extends TransientFailure {
    readonly depot = "north";
  }
  const found = [[1], [1, 2], []];
  const search = recover()((_: object) => {
    throw new Stalled("Slow", { partialResults: found.shift() });
  });
  const query = { id: 7, apiKey: "FAKE123", client: new AbortController() };
  const error = await failure(noWaiting(() => search(query)));
  includes(error.envelope, {
    attempts: 3,
    partial_results: [1, 2],
    attempted_query: { id: 7, apiKey: "[redacted]", client: "<AbortController>" },
  });
  assert.ok(error instanceof Stalled && error.cause instanceof Stalled);
  assert.equal(error.depot, "north");
  const returned = recover()(() => new RefundForbidden().envelope);
  assert.ok((await failure(returned())) instanceof RefundForbidden);
});

test("a secret argument is also hidden where the message repeats it", async (t) => {
  logged(t);
  const login = recover({ idempotent: false })(({ password }: { password: string }) => {
    throw new TransientFailure(`Refused ${password}`);
  });
  assert.doesNotMatch((await failure(login({ password: "hunter22" }))).message, /hunter22/);
});

test("nested layers do not multiply the attempts", async (t) => {
  logged(t);
  for (const runtime of [{ recover, noWaiting }, minimal]) {
    const attempt = t.mock.fn(fails(Object.assign(new Error(), { code: "ECONNRESET" })));
    const layer = runtime.recover({ idempotent: true });
    await rejection(runtime.noWaiting(layer(layer(layer(attempt)))));
    assert.equal(attempt.mock.callCount(), 3);
  }
});

test("an inner step that did nothing does not vouch for the tool around it", async (t) => {
  const step = recover({ tool: "lookup" })(fails(new RateLimited({ service: "stock" })));
  const refund = t.mock.fn(step);
  logged(t);
  const { envelope } = await failure(noWaiting(recover({ tool: "process_refund" })(refund)));
  includes(envelope, { effect: "unknown", isRetryable: false });
  assert.equal(refund.mock.callCount(), 1);
});

test("waits spend the deadline, and an iterator is not read twice", async (t) => {
  logged(t);
  const slow = recover()(fails(new TransientFailure("Slow", { retryAfterMs: 20_000 })));
  assert.equal((await failure(noWaiting(slow))).envelope.attempts, 2);
  const upload = recover()((_: Iterable<number>) => fails()());
  assert.equal((await failure(upload([1].values()))).envelope.attempts, 1);
  assert.throws(() => recover()(async function* () {}), /generator/);
});

test("a signal ends a call before it starts, in an attempt, or in a wait", async (t) => {
  logged(t);
  const waiting = fails(new TransientFailure("Slow", { retryAfterMs: 20_000 }));
  for (const attempt of [t.mock.fn(never), t.mock.fn(waiting)]) {
    const controller = new AbortController();
    const { signal } = controller;
    const call = rejection(recover()((_: object) => attempt())({ signal }));
    await setImmediate();
    controller.abort("stop");
    assert.equal(await call, "stop");
    assert.equal(await rejection(recover({ signal })(attempt)()), "stop");
    assert.equal(attempt.mock.callCount(), 1);
    assert.deepEqual(getEventListeners(signal, "abort"), []);
  }
});

test("a method keeps its object, and an empty result is no failure", async () => {
  class Shop {
    readonly rows: string[] = [];
    @recover()
    async find(): Promise<string[]> {
      return this.rows;
    }
  }
  const shop = new Shop();
  assert.equal(await shop.find(), shop.rows);
});

test("one failed branch costs only itself", async (t) => {
  logged(t);
  const partial = new TransientFailure("Slow\n- fake line", { partialResults: [1, 2] });
  const report = await gather({
    found: Promise.resolve([1]),
    nothing: async () => [],
    thrown: fails(partial),
    returned: Promise.resolve(new RefundForbidden().envelope),
    cancelled: () => AbortSignal.abort().throwIfAborted(),
    ["__proto__"]: () => JSON.parse("{") as unknown,
  });
  assert.deepEqual(report.results, { found: [1], nothing: [] });
  assert.deepEqual(Object.keys(report.gaps), ["thrown", "returned", "cancelled", "__proto__"]);
  const lines = String(report).split("\n");
  assert.deepEqual([report.complete, lines.length], [false, 7]);
  assert.match(lines[0] ?? "", /^INCOMPLETE: 4 of 6/);
  assert.match(lines[1] ?? "", /Tried: "thrown" Has 2 partial results/);
  assert.match(String(await gather({ a: async () => 1 })), /^COMPLETE/);
});

test("a branch that runs out of time stops, and keeps what it had", async (t) => {
  logged(t);
  const stalled = new TransientFailure("Slow", { partialResults: [1], retryAfterMs: 20_000 });
  const search = recover()((_query: object, _signal?: AbortSignal) => fails(stalled)());
  const started = search({ id: 7 });
  const branches = { started, told: async (signal: AbortSignal) => search({ id: 7 }, signal) };
  const { gaps } = await gather(branches, { timeoutMs: 5 });
  for (const gap of [gaps.started, gaps.told]) {
    includes(gap, { effect: "unknown", partial_results: [1], attempted_query: { id: 7 } });
  }
  includes((await rejection(started)) as Error, { name: "TimeoutError" });
});

test("aborting a gather aborts its branches", async () => {
  const [controller, told] = [new AbortController(), [] as AbortSignal[]];
  const branch = (signal: AbortSignal) => (told.push(signal), never());
  const report = gather({ a: branch, b: branch }, { signal: controller.signal });
  controller.abort("stop");
  assert.equal(await rejection(report), "stop");
  assert.equal(told.map((signal) => signal.reason).join(), "stop,stop");
});

test("a guard blocks one tool in one conversation until it is reset", (t) => {
  logged(t);
  const [memory, scope] = [new GuardMemory(), { conversation: "a" }];
  for (const tool of ["process_refund", undefined]) {
    memory.record("process_refund", new RefundForbidden(), scope);
    assert.match(memory.check("process_refund", scope)?.message ?? "", /goes to a person/);
    assert.equal(memory.check("process_refund") ?? memory.check("search_orders", scope), null);
    memory.reset(tool, scope);
    assert.equal(memory.check("process_refund", scope), null);
  }
});
