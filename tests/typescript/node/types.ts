// Only compiled: each line marked as an error must be one, and no other may be.
import type { ProtoInput } from "./awkward/index.js";
import * as orders from "./orders/index.js";
import type { AnyFault, TrackOutput } from "./renamed/index.js";

export function byCode(error: orders.AnyToolError): unknown {
  switch (error.code) {
    case "REFUND_OVER_CAP":
      return [error.errorCategory satisfies "business", error.details.cap_cents satisfies number];
    case "RATE_LIMITED":
      // @ts-expect-error: that is another code's detail.
      return error.details.cap_cents;
    case "UPSTREAM_TIMEOUT":
    case "UNKNOWN_COLUMN":
    case "REFUND_FORBIDDEN":
    case undefined:
      return error.message;
    default:
      return error satisfies never;
  }
}

export function caught(error: unknown): unknown {
  if (!(error instanceof orders.RefundOverCap)) return orders.VERSION satisfies string;
  // @ts-expect-error: that is another code's detail.
  return [error.details.cap_cents satisfies number, error.details.service];
}

export function byCategory(fault: AnyFault): unknown {
  switch (fault.class) {
    case "flaky":
      return fault.id satisfies "depot.closed" | undefined;
    case "refused":
    case "bad-input":
      return fault.text;
    default:
      // @ts-expect-error: one category is left.
      return fault satisfies never;
  }
}

export async function signatures(): Promise<unknown[]> {
  const count = orders.recover()((text: string) => text.length);
  const { results } = await orders.gather({ a: count("a"), b: (signal) => signal.aborted });
  // @ts-expect-error: it still takes text.
  await count(1);
  // @ts-expect-error: a branch may have failed.
  results.a satisfies number;
  return [results.a satisfies number | undefined, results.b satisfies boolean | undefined];
}

export const payloads = [
  { place: "depot" } satisfies TrackOutput,
  [{ id: "o", total_cents: 1, shipped_on: null }] satisfies orders.SearchOrdersPartialResults,
  { tree: { children: [{ children: [] }] }, loop: 1, other: 1 } satisfies ProtoInput,
  { pair: ["a"], counts: { a: 1 }, either: [1, 2], open: { a: "", b: 1 } } satisfies ProtoInput,
  { pair: ["a", null], both: { a: 1, b: "" } } satisfies ProtoInput,
  // @ts-expect-error: it is no status.
  { customer_id: "c", status: "lost" } satisfies orders.SearchOrdersInput,
  // @ts-expect-error: the children are trees.
  { tree: { children: [1] } } satisfies ProtoInput,
  // @ts-expect-error: it has two items at most.
  { pair: ["a", 1, 2] } satisfies ProtoInput,
  // @ts-expect-error: the values are numbers.
  { counts: { a: "1" } } satisfies ProtoInput,
  // @ts-expect-error: it fits neither choice.
  { either: "b" } satisfies ProtoInput,
  // @ts-expect-error: it must fit both parts.
  { both: { b: "" } } satisfies ProtoInput,
];
