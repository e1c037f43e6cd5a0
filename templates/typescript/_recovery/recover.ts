/** Retries a call while that is safe and within budget, then sends the failure up whole. */

import {
  type JsonObject,
  className,
  entries,
  isArray,
  isEmpty,
  isObject,
} from "../_base/json-values.js";
import { declaredName, idempotence } from "../_envelope/tools.js";
import { runAttempts } from "./attempts.js";
import { Scope } from "./scope.js";

interface Options {
  /** Defaults to the function's name. */
  tool?: string | undefined;
  /** Overrules what the spec says of the tool. */
  idempotent?: boolean | undefined;
  /** Ends every call. A signal among one call's arguments, or their options, ends that call. */
  signal?: AbortSignal | undefined;
}

type Work<This, Args extends unknown[], Result> = (this: This, ...args: Args) => Result;
type Recovering = <This, Args extends unknown[], Result>(
  work: Work<This, Args, Result>,
) => Work<This, Args, Promise<Awaited<Result>>>;

/** The call behind a promise, or the latest that was given a signal, for `gather` to find. */
export const callBehind = new WeakMap<object, Scope>();

/**
 * Makes a function, sync or async, resolve to its value or reject with a ToolFailure.
 *
 *     const searchOrders = recover({ tool: "search_orders" })(async (customerId: string) => ...);
 *
 * With no options, `recover(work)` and `@recover` do too.
 */
export function recover<This, Args extends unknown[], Result>(
  work: Work<This, Args, Result>,
  context?: ClassMethodDecoratorContext,
): Work<This, Args, Promise<Awaited<Result>>>;
export function recover(options?: Options): Recovering;
export function recover(given: Options | Work<unknown, unknown[], unknown> = {}): unknown {
  if (typeof given === "function") return recovering(given, {});
  return (work: Work<unknown, unknown[], unknown>) => recovering(work, given);
}

function recovering(work: Work<unknown, unknown[], unknown>, options: Options): unknown {
  if (className(work).endsWith("GeneratorFunction")) {
    throw new TypeError("recover() cannot repeat a generator; collect its items in a function");
  }
  const tool = options.tool ?? (work.name || undefined);
  const stated = options.idempotent;
  // A key makes a call safe to repeat, but a repeat of its caller may bring a new key.
  const isWrite = idempotence(tool, { stated }) === false;
  const isNameless = !options.tool && declaredName(tool) === undefined;

  function call(this: unknown, ...args: unknown[]): Promise<unknown> {
    const byName: JsonObject = Object.assign({}, ...args.filter(isObject));
    const values = args.flatMap((each) => (isObject(each) ? Object.values(each) : [each]));
    const signals = [...values, options.signal].filter(isSignal);
    const idempotent = idempotence(tool, { arguments: byName, stated });
    const query = (): unknown => queryOf(args);
    const scope = new Scope({ tool, query, idempotent, isWrite, isNameless, signals });
    const promise = runAttempts(scope, () => work.apply(this, args), { args });
    for (const key of [promise, ...signals]) callBehind.set(key, scope);
    return promise;
  }

  return Object.defineProperty(call, "name", { value: work.name });
}

function isSignal(value: unknown): value is AbortSignal {
  return value instanceof AbortSignal;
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
