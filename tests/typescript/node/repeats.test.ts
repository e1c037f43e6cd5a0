// What keeps a call from being repeated, where a case file cannot say it. These tests run twice:
// with async context, and on a platform that has none.
import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { Readable } from "node:stream";
import { type TestContext, test } from "node:test";
import { setImmediate } from "node:timers/promises";

import * as minimal from "./minimal/index.js";
import {
  RateLimited,
  TransientFailure,
  decide,
  gather,
  noWaiting,
  recover,
} from "./orders/index.js";
import { failure, includes, logged, never, rejection } from "./support.js";

const skip = !("getBuiltinModule" in process) && "needs async context";
const limited = (): Promise<never> => Promise.reject(new RateLimited({ service: "mail" }));

/** A refund that works, and the number of times that it was paid. */
function refunds(t: TestContext) {
  logged(t);
  const pay = t.mock.fn(async (_: { order: string }) => (await setImmediate(), "Paid"));
  return { refund: recover({ tool: "process_refund" })(pay), paid: () => pay.mock.callCount() };
}

test("a call is not repeated once a write within it has worked", async (t) => {
  const { refund, paid } = refunds(t);
  const closeCase = recover(async () => {
    await setImmediate();
    await refund({ order: "A1" });
    await limited();
  });
  includes((await failure(noWaiting(closeCase))).envelope, { effect: "unknown" });
  assert.equal(paid(), 1);
});

test("nor while a write that it started is still running", async (t) => {
  const { refund, paid } = refunds(t);
  const both = recover(() => Promise.all([refund({ order: "A1" }), limited()]));
  includes((await failure(noWaiting(both))).envelope, { effect: "unknown", isRetryable: false });
  assert.equal(paid(), 1);
});

test("a write that was refused does not stop the call around it", async (t) => {
  logged(t);
  const refund = recover({ tool: "process_refund" })(limited);
  const outer = recover(() => refund().catch(limited));
  includes((await failure(noWaiting(outer))).envelope, { effect: "none", attempts: 3 });
});

test("a write beside a call is not within it", { skip }, async (t) => {
  const { refund } = refunds(t);
  const mail = recover(async () => (await setImmediate(), limited()));
  const [error] = await noWaiting(() => Promise.all([failure(mail()), refund({ order: "A1" })]));
  includes(error.envelope, { effect: "none", attempts: 3 });
});

test("a branch that wrote has an unknown effect, as a function or as a promise", async (t) => {
  const { refund } = refunds(t);
  const flow = async () => (await refund({ order: "A1" }), limited());
  const late = async () => (await setImmediate(), flow());
  for (const branch of [() => flow, flow, late]) {
    const { gaps } = await gather({ flow: branch() });
    includes(gaps.flow, { effect: "unknown", isRetryable: false });
    assert.equal(decide(gaps.flow).action, "escalate");
  }
});

test("a write marks only its own branch", { skip }, async (t) => {
  const { refund } = refunds(t);
  const mail = async () => (await setImmediate(), await setImmediate(), limited());
  const run = async () => {
    const { gaps } = await gather({
      started: refund({ order: "A1" }),
      told: () => refund({ order: "A2" }),
      mail,
      mailed: mail(),
    });
    return [gaps.mail?.effect, gaps.mailed?.effect];
  };
  assert.deepEqual(await run(), ["none", "none"]);
  assert.deepEqual(await recover({ idempotent: false })(run)(), ["none", "none"]);
});

test("a gap names the call that was cut short", async (t) => {
  logged(t);
  const search = recover({ tool: "search_orders" })((..._: unknown[]) => ["A1"]);
  const refund = recover({ tool: "process_refund" })((..._: unknown[]) => never());
  const flow = async (signal?: AbortSignal) => {
    const given = signal ? [signal] : [];
    await search({ customer: "C7" }, ...given);
    await refund({ order: "A1" }, ...given);
  };
  const { gaps } = await gather({ told: flow, untold: () => flow() }, { timeoutMs: 20 });
  includes(gaps.told, { attempted_query: { order: "A1" }, isRetryable: false });
  includes(gaps.untold, { attempted_query: skip ? "untold" : { order: "A1" }, isRetryable: false });
});

test("a branch that is out of time makes no further attempt", { skip }, async (t) => {
  logged(t);
  const attempt = t.mock.fn(() => {
    throw new TransientFailure("Slow", { retryAfterMs: 20_000 });
  });
  let search: Promise<unknown> = Promise.resolve();
  await gather({ slow: async () => [await (search = recover(attempt)())] }, { timeoutMs: 5 });
  includes((await rejection(search)) as Error, { name: "TimeoutError" });
  assert.equal(attempt.mock.callCount(), 1);
});

test("layers that reword a failure share one budget", async (t) => {
  logged(t);
  for (const runtime of [{ recover, noWaiting, TransientFailure }, minimal]) {
    for (const namesCause of skip ? [true] : [true, false]) {
      const upstream = t.mock.fn(() => Promise.reject(new runtime.TransientFailure("Slow")));
      const layer = (inner: () => Promise<unknown>) =>
        runtime.recover(() =>
          inner().catch((cause: unknown) => {
            throw new runtime.TransientFailure("No stock", namesCause ? { cause } : {});
          }),
        );
      await rejection(runtime.noWaiting(layer(layer(layer(upstream)))));
      assert.equal(upstream.mock.callCount(), 3);
    }
  }
});

test("an inner call sees what the outer has spent", { skip }, async (t) => {
  logged(t);
  const upstream = t.mock.fn(limited);
  let runs = 0;
  const outer = recover(() => (++runs < 3 ? limited() : recover(upstream)()));
  includes((await failure(noWaiting(outer))).envelope, { attempts: 3 });
  assert.equal(upstream.mock.callCount(), 1);
});

test("decide sees through rewording", async (t) => {
  logged(t);
  const cause = await failure(noWaiting(recover(limited)));
  assert.equal(decide(new TransientFailure("No stock")).action, "retry");
  assert.equal(decide(new TransientFailure("No stock", { cause })).action, "escalate");
});

test("a stream is not read twice, however deep it lies", async (t) => {
  logged(t);
  class Upload {
    readonly part: unknown;
    constructor(part: unknown) {
      this.part = part;
    }
  }
  const circle: Record<string, unknown> = { next: { id: 1 } };
  circle["self"] = circle;
  const request = new Request("http://127.0.0.1/", { method: "POST", body: "x" });
  const usedUp = [
    { doc: { parts: [Readable.from("x")] } },
    [[new ReadableStream()]],
    new Map([["a", (async function* () {})()]]),
    new Set([[1].values()]),
    new Upload(Readable.from("x")),
    { request },
  ];
  const client = Object.assign(new EventEmitter(), { socket: Readable.from("x") });
  const reusable = [circle, new Blob(["x"]), new Uint8Array(9), new Upload("x"), { client }];
  const upload = recover({ idempotent: true })((_: unknown) => limited());
  const attempts = async (each: unknown) => (await failure(upload(each))).envelope.attempts;
  await noWaiting(async () => {
    for (const each of usedUp) assert.equal(await attempts(each), 1);
    for (const each of reusable) assert.equal(await attempts(each), 3);
  });
});

test("recover needs no options", async (t) => {
  logged(t);
  class Shop {
    runs = 0;
    @recover
    async process_refund(): Promise<never> {
      this.runs += 1;
      throw new TransientFailure("Slow");
    }
  }
  const shop = new Shop();
  await failure(shop.process_refund());
  assert.equal(shop.runs, 1);
});
