/** Retries a call while that is safe and within budget, then sends the failure up whole. */

import { className, entries, isArray, isEmpty, isObject, property } from "../_base/json-values.js";
import { Attempts } from "./attempts.js";

interface Options {
  /** Defaults to the function's name. */
  tool?: string | undefined;
  /** Overrules what the spec says of the tool. */
  idempotent?: boolean | undefined;
  /** Ends every call. A signal among one call's arguments, or their options, ends that call. */
  signal?: AbortSignal | undefined;
}

/** The attempts behind a promise, or the first that were given a signal, for `gather` to find. */
export const attemptsBehind = new WeakMap<object, Attempts>();

/**
 * Makes a function, sync or async, resolve to its value or reject with a ToolFailure.
 *
 *     const searchOrders = recover({ tool: "search_orders" })(async (customerId: string) => ...);
 */
export function recover({ tool, idempotent, signal }: Options = {}) {
  return function <This, Args extends unknown[], Result>(
    work: (this: This, ...args: Args) => Result,
  ): (this: This, ...args: Args) => Promise<Awaited<Result>> {
    if (className(work).endsWith("GeneratorFunction")) {
      throw new TypeError("recover() cannot repeat a generator; collect its items in a function");
    }

    function call(this: This, ...args: Args): Promise<Awaited<Result>> {
      const values = args.flatMap((each) => (isObject(each) ? Object.values(each) : [each]));
      const signals = [...values, signal].filter(isSignal);
      const attempts = new Attempts({
        tool: tool ?? (work.name || undefined),
        idempotent,
        signals,
        query: () => queryOf(args),
        repeatable: !values.some(isUsedUp),
      });
      const promise = attempts.run(() => work.apply(this, args));
      for (const key of [promise, ...signals]) {
        if (!attemptsBehind.has(key)) attemptsBehind.set(key, attempts);
      }
      return promise;
    }

    return Object.defineProperty(call, "name", { value: work.name });
  };
}

function isSignal(value: unknown): value is AbortSignal {
  return value instanceof AbortSignal;
}

/** Whether a second attempt would see less of an argument than the first: an iterator or stream. */
function isUsedUp(value: unknown): boolean {
  const sources = [value, property(value, "body")];
  return sources.some((source) =>
    ["next", "getReader", "pipe"].some((name) => typeof property(source, name) === "function"),
  );
}

/** A lone object argument as it is, and any others in a list. Signals are left out. */
function queryOf(args: unknown[]): unknown {
  const shown = args.flatMap((each) => {
    if (!isObject(each)) return isSignal(each) ? [] : [named(each)];
    const members = entries(each).filter(([, value]) => !isSignal(value));
    if (members.length === 0 && !isEmpty(each)) return [];
    return [Object.fromEntries(members.map(([key, value]) => [key, named(value)]))];
  });
  return shown.length <= 1 && shown.every(isObject) ? (shown[0] ?? {}) : { args: shown };
}

/** A client or a connection goes by its class alone, as its fields may hold credentials. */
function named(value: unknown): unknown {
  if (typeof value !== "object" || value === null || isObject(value)) return value;
  const isData = isArray(value) || [Date, Map, Set, URL].some((kind) => value instanceof kind);
  return isData ? value : `<${className(value)}>`;
}
