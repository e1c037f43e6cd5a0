import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import axios from "axios";
import Stripe from "stripe";

import { RateLimited, RefundOverCap, classify, classifyHttp, dumps } from "./orders/index.js";
import * as renamed from "./renamed/index.js";
import { closedAddress, includes, logged, rejection, serve } from "./support.js";

const TRANSIENT = { errorCategory: "transient", isRetryable: true };
const OTHER = { errorCategory: "other", isRetryable: false };

const shaped = (fields: object): Error => Object.assign(new Error("It failed"), fields);
const verdict = async (work: Promise<unknown>) => classify(await rejection(work));

test("real failures of fetch", async (t) => {
  const url = await serve(t, (request, response) => {
    if (request.url === "/reset") request.socket.destroy();
    if (request.url === "/half") response.write("half", () => request.socket.destroy());
  });
  includes(await verdict(fetch(await closedAddress())), { ...TRANSIENT, effect: "unknown" });
  includes(await verdict(fetch(`${url}reset`)), TRANSIENT);
  includes(await verdict(fetch(`${url}half`).then((response) => response.text())), TRANSIENT);
  includes(await verdict(fetch(url, { signal: AbortSignal.timeout(5) })), TRANSIENT);
  includes(await verdict(fetch("no address")), { errorCategory: "validation" });
  const tls = await rejection(fetch(url.replace("http", "https")));
  includes(classify(tls), OTHER);
  includes(classify(shaped({ name: "APIConnectionError", cause: tls })), OTHER);
});

test("real failures of Node", async () => {
  const missing = readFile(new URL("missing", import.meta.url));
  includes(await verdict(missing), { errorCategory: "validation" });
  includes(await verdict(setTimeout(60_000, null, { signal: AbortSignal.timeout(1) })), TRANSIENT);
});

test("a cancellation passes through", async (t) => {
  const url = await serve(t, () => {});
  const aborted = await rejection(fetch(url, { signal: AbortSignal.abort() }));
  for (const error of [aborted, new AggregateError([new Error(), aborted])]) {
    assert.throws(
      () => classify(error),
      (thrown) => thrown === error,
    );
  }
});

test("a response, and the errors in which libraries carry one", async (t) => {
  const headers = { "Retry-After": "7" };
  const response = await fetch(await serve(t, (_, out) => out.writeHead(429, headers).end()));
  const waiting = { ...TRANSIENT, retryAfterMs: 7000 };
  includes(classifyHttp(429, response.headers), waiting);
  includes(classifyHttp(429, Object.entries(headers)), waiting);
  includes(classify(response), waiting);
  includes(classify(shaped({ response })), waiting);
  includes(classify(shaped({ statusCode: 429, responseHeaders: headers })), waiting);
  includes(classify(shaped({ name: "SlowDown", $metadata: { httpStatusCode: 400 } })), TRANSIENT);
  const quota = { type: "insufficient_quota" };
  const spent = { errorCategory: "business", isRetryable: false };
  includes(classify(shaped({ status: 429, error: quota })), spent);
  includes(classify(shaped({ response: { status: 429, data: { error: quota } } })), spent);
  includes(classify(shaped({ code: "ECONNRESET", response: { statusCode: 200 } })), TRANSIENT);
});

/** Answers with the status and the body that a request's path spells. */
const asAsked: RequestListener = (request, response) => {
  const [status, body] = decodeURIComponent(request.url ?? "").split("/").slice(-2);
  response.writeHead(Number(status), { "Retry-After": "7" }).end(body);
};

function stripeAt(url: string): Stripe {
  const { hostname: host, port } = new URL(url);
  const quiet = { maxNetworkRetries: 0, telemetry: false };
  return new Stripe("dummy", { host, port, protocol: "http", ...quiet });
}

test("the errors of axios and Stripe", async (t) => {
  const url = await serve(t, asAsked);
  const clients = [
    (path: string) => axios.get(url + path, { proxy: false }),
    (path: string) => stripeAt(url).rawRequest("GET", `/v1/${path}`),
  ];
  for (const client of clients) {
    const answered = (status: number, error: object) =>
      verdict(client(`${status}/${encodeURIComponent(JSON.stringify({ error }))}`));
    includes(await answered(429, { message: "Slow" }), { ...TRANSIENT, retryAfterMs: 7000 });
    includes(await answered(429, { code: "insufficient_quota" }), { errorCategory: "business" });
    const errors = [{ field: "amount", message: "is negative", value: "ECHOED" }];
    includes(await answered(422, { message: "No", errors }), {
      message: "The upstream service answered HTTP 422: No (amount: is negative)",
    });
  }
  includes(await verdict(stripeAt(await closedAddress()).customers.list()), TRANSIENT);
});

test("a body that breaks off under axios", async (t) => {
  const url = await serve(t, (request, response) => {
    response.write("half", () => request.socket.destroy());
  });
  includes(await verdict(axios.get(url, { proxy: false })), TRANSIENT);
});

test("a response that holds an envelope gives it", () => {
  const data = new RefundOverCap({ amountCents: 900, capCents: 500 }).envelope;
  const error = shaped({ response: { status: 409, data } });
  assert.deepEqual(classify(error, { tool: "search_orders" }), data);
});

test("a failure with no status of its own", () => {
  const slack = shaped({ data: { ok: false, error: "missing_scope" } });
  includes(classify(slack), { errorCategory: "permission" });
  const stream = (name: string) => classify(shaped({ name, $fault: "server" }));
  includes(stream("ModelStreamErrorException"), TRANSIENT);
  includes(stream("ValidationException"), { errorCategory: "validation" });
  assert.doesNotMatch(stream("UnheardOf").message, /HTTP/);
  const unanswered = shaped({ status: 500, request: {}, cause: shaped({ code: "ENOTFOUND" }) });
  includes(classify(unanswered), { ...OTHER, categoryDetail: "ENOTFOUND" });
  const mysql = shaped({ errno: 1142, sqlState: "42000" });
  includes(classify(mysql), { errorCategory: "permission" });
});

test("gRPC's waits", () => {
  const exhausted = (key: string, value: unknown) =>
    classify(shaped({ code: 8, metadata: new Map([[key, [value]]]) }));
  const info = "google.rpc.RetryInfo\x12\x0a\x0a\x08\x08\x02\x10\x80\xca\xb5\xee\x01";
  const details = Buffer.from(info, "latin1");
  includes(exhausted("grpc-status-details-bin", details), { ...TRANSIENT, retryAfterMs: 2500 });
  includes(exhausted("grpc-retry-pushback-ms", "40"), { ...TRANSIENT, retryAfterMs: 40 });
  includes(exhausted("grpc-retry-pushback-ms", "-1"), { isRetryable: false });
});

test("an unknown error is logged, and its text kept from the model", (t) => {
  const log = logged(t);
  const circular = new Error("FAKE123");
  circular.cause = circular;
  for (const error of [circular, "FAKE123", null, undefined, shaped({ status: 1 })]) {
    includes(classify(error), OTHER);
    assert.doesNotMatch(dumps(classify(error)), /FAKE123/);
    assert.ok(log.includes(error));
  }
});

test("causes and aggregates", () => {
  const [reset, denied] = [shaped({ code: "ECONNRESET" }), shaped({ code: "EACCES" })];
  const cause = new RateLimited({ service: "stock" });
  includes(classify(new Error("Step 2", { cause })), { code: "RATE_LIMITED", effect: "unknown" });
  includes(classify(cause), { effect: "none" });
  includes(classify(new AggregateError([reset, reset])), TRANSIENT);
  includes(classify(new AggregateError([reset, denied])), { errorCategory: "permission" });
  includes(classify(reset, { tool: "search_orders" }), { effect: undefined });
});

test("the spec's matches come first, and the error is logged", (t) => {
  const log = logged(t);
  const error = new (class PermissionError extends Error {})();
  includes(classify(error, { tool: "process_refund" }), { code: "REFUND_FORBIDDEN" });
  assert.ok(log.includes(error));
  includes(renamed.classify(shaped({ code: "55P03", severity: "ERROR" })), { id: "depot.closed" });
});

test("an unknown error goes by a cause that it holds, or else by its classes", (t) => {
  t.mock.method(console, "error", () => {});
  class PoolConnectionError extends Error {}
  class LoginAuthenticationError extends PoolConnectionError {}
  const envelope = classify(new PoolConnectionError("payroll"));
  includes(envelope, { ...TRANSIENT, effect: "unknown" });
  assert.doesNotMatch(envelope.message, /payroll/);
  includes(classify(new LoginAuthenticationError()), { errorCategory: "permission" });
  const holder = Object.assign(new PoolConnectionError(), { original: shaped({ code: "EACCES" }) });
  includes(classify(holder), { errorCategory: "permission" });
});

test("a body is found beside an inner error, and among an AWS error's own members", () => {
  const fieldList = [{ path: "qty", message: "is low" }];
  const text = JSON.stringify({ errors: fieldList });
  for (const fields of [
    { response: { status: 422, error: new Error("cannot GET"), body: {}, text } },
    { $metadata: { httpStatusCode: 400 }, fieldList },
  ]) {
    assert.match(classify(shaped(fields)).message, /qty: is low/);
  }
});
