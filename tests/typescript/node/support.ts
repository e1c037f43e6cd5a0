import assert from "node:assert/strict";
import { once } from "node:events";
import { type RequestListener, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";

import { ToolFailure } from "./orders/index.js";

/** The address of a server on loopback that lasts as long as a test. */
export async function serve(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** An address on loopback whose server has just gone away. */
export async function closedAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}/`;
}

export function rejection(work: Promise<unknown>): Promise<unknown> {
  return work.then(
    () => assert.fail("it did not fail"),
    (error: unknown) => error,
  );
}

export async function failure(work: Promise<unknown>): Promise<ToolFailure> {
  const error = await rejection(work);
  assert.ok(error instanceof ToolFailure, String(error));
  return error;
}

/** Checks the members that `expected` names. */
export function includes(actual: object | null | undefined, expected: object): void {
  const named = Object.keys(expected).map((key) => [key, Reflect.get(actual ?? {}, key)]);
  assert.deepEqual(Object.fromEntries(named), expected);
}

/** What is logged from now until a test ends, kept off the console. */
export function logged(t: TestContext): unknown[] {
  const lines: unknown[] = [];
  for (const level of ["warn", "error"] as const) {
    t.mock.method(console, level, (...parts: unknown[]) => lines.push(...parts));
  }
  return lines;
}

export const never = (): Promise<never> => new Promise(() => {});
