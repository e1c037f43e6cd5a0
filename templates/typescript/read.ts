/** The tolerant reader, and the decision on what it finds. */

import { carried, describe } from "./classify.js";
import { ROLES } from "./contract.js";
import { amended, repair, withoutRetry } from "./envelope.js";
import { get, has, isEmpty, isError, isObject } from "./json.js";
import { type Decision, type Failure, decideFor } from "./policy.js";
import { typed, wire } from "./roles.js";
import type { _AnyEnvelope } from "./types.js";
import { unwrap } from "./unwrap.js";

/** What a result is. `error` is a valid envelope where `kind` is "error", and else null. */
export type Reading =
  | { readonly kind: "ok" | "empty"; readonly error: null }
  | { readonly kind: "error"; readonly error: _AnyEnvelope };

type Outcome = Failure | "ok" | "empty";

/** What lies behind each reading, so that a reading can be read again and lose nothing. */
const readings = new WeakMap<object, Outcome>();

/**
 * Tells failure, empty result and data apart. It never throws.
 *
 * The result may be an object, JSON text, an error, or an SDK's result or content block.
 */
export function read(result: unknown): Reading {
  const outcome = outcomeOf(result);
  const reading: Reading =
    typeof outcome === "string"
      ? { kind: outcome, error: null }
      : { kind: "error", error: typed(outcome.envelope) };
  readings.set(reading, outcome);
  return reading;
}

/**
 * What to do about a result: its `action`, the `waitMs` before a retry, and the `reason`.
 *
 * Name the `tool` so that its guards, and whether it is idempotent, are taken into account.
 */
export function decide(result: unknown, options: { tool?: string | undefined } = {}): Decision {
  const failure = failureIn(result);
  if (!failure) return { action: "proceed", waitMs: 0, reason: "The call worked." };
  return decideFor(failure, options.tool);
}

/** The failure that a result reports, if it reports one. */
export function failureIn(result: unknown): Failure | undefined {
  const outcome = outcomeOf(result);
  return typeof outcome === "string" ? undefined : outcome;
}

function outcomeOf(result: unknown): Outcome {
  try {
    return readings.get(result as object) ?? examine(result);
  } catch {
    return repair(wire({ message: "The result could not be read." }));
  }
}

function examine(result: unknown): Outcome {
  if (isError(result)) return repair(carried(result) ?? describe(result, undefined));
  const { failure, data, cut } = unwrap(result);
  if (!failure) {
    return isEmpty(data) || (isObject(data) && get(data, ROLES.empty) === true) ? "empty" : "ok";
  }
  const { envelope, setAside } = repair(failure);
  if (!cut || has(envelope, ROLES.effect)) return { envelope, setAside };
  // The lost part may have warned of an effect.
  const wary =
    ROLES.effect === undefined ? withoutRetry(envelope) : amended(envelope, { effect: "unknown" });
  return { envelope: wary, setAside };
}
