/** The tolerant reader. */

import { get, has, isEmpty, isError, isObject } from "../_base/json-values.js";
import { describe } from "../_classify/causes.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { type Failure, amended, repair, withoutRetry } from "../_envelope/repair.js";
import { typed, wire } from "../_envelope/roles.js";
import { unwrap } from "../_envelope/unwrap.js";
import { ROLES } from "../_tables/contract.js";
import type { _AnyEnvelope } from "../_tables/types.js";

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
  if (isError(result)) return repair(attachedEnvelope(result) ?? describe(result, undefined));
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
