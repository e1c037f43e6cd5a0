import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";

import {
  BusinessFailure,
  type FailureEvent,
  GuardMemory,
  RateLimited,
  RefundForbidden,
  RefundOverCap,
  TransientFailure,
  checkpoint,
  gather,
  mcpTool,
  noWaiting,
  onFailure,
  read,
  recover,
} from "./orders/index.js";
import { failure, includes, logged, never, rejection } from "./support.js";

const limited = (): Promise<never> => Promise.reject(new RateLimited({ service: "mail" }));
const forbidden = recover({ tool: "process_refund" })(() => Promise.reject(new RefundForbidden()));

/** The events from now until a test ends, and each in a few words. */
function watch(t: TestContext) {
  const [log, events] = [logged(t), [] as FailureEvent[]];
  t.after(onFailure((event) => events.push(event)));
  const told = () =>
    events.splice(0).map((x) => `${x.tool} ${x.decision.action}${x.final ? " final" : ""}`);
  return { log, events, told };
}

test("each failed attempt is an event, and the last is final", async (t) => {
  const { events, told } = watch(t);
  await failure(noWaiting(recover({ tool: "mail" })(limited)));
  assert.deepEqual(events.map((each) => each.envelope.attempts), [1, 2, 3]);
  assert.ok(events.every((each) => each.exception instanceof RateLimited));
  assert.deepEqual(told(), ["mail retry", "mail retry", "mail escalate final"]);
});

test("a failure that crosses several layers is final once", async (t) => {
  const { told } = watch(t);
  const reworded = (cause: unknown) => Promise.reject(new TransientFailure("No", { cause }));
  const layers = [
    () => forbidden(),
    () => forbidden().catch(reworded),
    () => forbidden().catch((error: RefundForbidden) => error.envelope),
    () => forbidden().catch((error: RefundForbidden) => error.message),
    () => Promise.any([forbidden()]),
  ];
  for (const layer of layers) {
    const inner = recover({ tool: "inner", idempotent: false })(layer as () => unknown);
    await mcpTool("outer", () => inner(), { idempotent: false })();
    assert.deepEqual(told(), ["outer escalate final"]);
  }
  await gather({ told: () => forbidden(), started: forbidden(), plain: limited });
  assert.deepEqual(told().sort(), [
    "plain retry final",
    "process_refund escalate final",
    "process_refund escalate final",
  ]);
});

test("a failure that its caller gets past is still reported", async (t) => {
  const { told } = watch(t);
  assert.equal(await recover(() => forbidden().catch(() => "Credit"))(), "Credit");
  assert.deepEqual(told(), ["process_refund escalate final"]);
});

test("a guard's refusal is an event", async (t) => {
  const { told } = watch(t);
  const tool = mcpTool("process_refund", () => forbidden(), { memory: new GuardMemory() });
  await tool();
  assert.match(read(await tool()).error?.message ?? "", /is blocked/);
  assert.deepEqual(told(), Array(2).fill("process_refund escalate final"));
});

test("the log has the fields and the stack, and no secret", async (t) => {
  const { log, events } = watch(t);
  const key = "FAKEa8Zq31xLk9";
  const crash = recover({ tool: "a\nb" })((_: object) => {
    const cause = Object.assign(new Error(`Refused ${key}`), { config: "FAKE" });
    throw new TypeError("Sent password=FAKE123 %d", { cause });
  });
  await failure(crash({ apiKey: key }));
  const [, line, fields, stack] = log;
  assert.match(String(line), /^orders_errors: a\\nb failed \(other, escalate\): "[^\n]*"$/);
  includes(fields as object, { tool: "a\nb", envelope: events[0]?.envelope, final: true });
  assert.match(String(stack), /TypeError: Sent.*events\.test\.js.*Caused by: Error: Refused/s);
  const cardHolder = "FAKE NAME";
  await failure(recover(() => new RefundOverCap({ amountCents: 9, capCents: 5, cardHolder }))());
  const echo = (_: object) => Promise.reject(new TransientFailure(`Refused ${key}`));
  await failure(noWaiting(() => recover(echo)({ apiKey: key })));
  const quoted = { alternatives: [`Retype ${key}`] };
  const inner = recover({ tool: "inner" })((_: object) =>
    Promise.reject(new BusinessFailure(`Refused ${key}`, quoted)),
  );
  await failure(recover({ tool: "outer" })(() => inner({ apiKey: key }))());
  await recover({ tool: "outer" })((_: object) => failure(inner({})).then(() => 1))({ apiKey: key });
  assert.doesNotMatch(inspect([log, events.map((x) => x.envelope)], { depth: null }), /FAKE/);
});

test("work that outlives its call leaves the outer checkpoint alone", async (t) => {
  logged(t);
  let late: Promise<void> | undefined;
  const inner = recover({ tool: "inner" })(() => {
    late = setImmediate().then(() => checkpoint(["inner"]));
  });
  const outer = recover({ tool: "outer" })(async () => {
    checkpoint(["outer"]);
    await inner();
    await late;
    throw new BusinessFailure("No");
  });
  assert.deepEqual((await failure(outer())).envelope.partial_results, ["outer"]);
});

test("a callback changes nothing, whatever it does", async (t) => {
  const { told } = watch(t);
  const refund = recover({ tool: "process_refund" })(() => "Paid");
  const callbacks = [
    () => assert.fail("thrown"),
    () => Promise.reject(new Error("rejected")),
    () => refund(),
    () => forbidden(),
    (event: FailureEvent) => Object.assign(event.envelope, { effect: "unknown" }),
  ];
  const removers = callbacks.map((each) => onFailure(each));
  const { envelope } = await failure(noWaiting(recover({ tool: "mail" })(limited)));
  await setImmediate();
  includes(envelope, { effect: "none", attempts: 3 });
  assert.equal(told().length, 3);
  for (const remove of removers) remove();
  const removed = t.mock.fn();
  onFailure(removed)();
  await rejection(forbidden());
  assert.equal(removed.mock.callCount(), 0);
});

test("a failure carries a copy of the last checkpoint", async (t) => {
  logged(t);
  checkpoint(["outside any call"]);
  const batch = t.mock.fn(async (error: Error) => {
    const paid = ["A"];
    checkpoint([]);
    await setImmediate();
    checkpoint(paid);
    paid.push("B");
    throw error;
  });
  const refund = recover({ tool: "process_refund" })(batch);
  const { envelope } = await failure(refund(new RateLimited({ service: "bank" })));
  includes(envelope, { partial_results: ["A"], effect: undefined, isRetryable: false });
  assert.equal(batch.mock.callCount(), 1);
  const own = await failure(refund(new TransientFailure("Slow", { partialResults: ["C"] })));
  includes(own.envelope, { partial_results: ["C"] });
});

test("a timeout carries the checkpoint of the branch, or of a call within it", async (t) => {
  logged(t);
  const slow = (done: string) => (checkpoint([done]), never());
  const call = recover((done: string, _?: AbortSignal) => slow(done));
  const { gaps } = await gather(
    {
      plain: () => slow("plain"),
      started: call("started"),
      nested: recover(async (signal: AbortSignal) => [await call("nested", signal)]),
      outer: () => (checkpoint(["outer"]), call("inner")),
    },
    { timeoutMs: 10 },
  );
  assert.equal(Object.keys(gaps).length, 4);
  for (const [name, gap] of Object.entries(gaps)) includes(gap, { partial_results: [name] });
});
