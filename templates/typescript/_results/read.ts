/** The tolerant reader. */

import { type JsonObject, has, isArray, isEmpty, isError, isObject } from "../_base/json-values.js";
import { describe } from "../_classify/causes.js";
import { hasUnflaggedMatch } from "../_classify/matches.js";
import { classifyProse, classifyUnflagged } from "../_classify/prose.js";
import { withUnknownEffect } from "../_envelope/effects.js";
import { stored } from "../_envelope/marks.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { type Failure, amended, repair, withoutRetry } from "../_envelope/repair.js";
import { type Envelope, byRole, claims, typed, wire } from "../_envelope/roles.js";
import { idempotence, isOpaque } from "../_envelope/tools.js";
import { type Found, unwrap } from "../_envelope/unwrap.js";
import { ROLES, SUCCESS } from "../_tables/contract.js";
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
 * The result may be an object, JSON text, an error, or an SDK's result or content block. Name
 * the `tool` that gave it, so that its `matches` and `opaque` are taken into account.
 */
export function read(result: unknown, options: { tool?: string | undefined } = {}): Reading {
  const outcome = outcomeOf(result, options.tool, undefined);
  const reading: Reading =
    typeof outcome === "string"
      ? { kind: outcome, error: null }
      : { kind: "error", error: typed(outcome.envelope) };
  readings.set(reading, outcome);
  return reading;
}

/** The failure that a result reports, if any. `idempotent` overrules what the spec says. */
export function failureIn(
  result: unknown,
  tool?: string,
  idempotent?: boolean,
): Failure | undefined {
  const outcome = outcomeOf(result, tool, idempotent);
  return typeof outcome === "string" ? undefined : outcome;
}

function outcomeOf(result: unknown, tool?: string, idempotent?: boolean): Outcome {
  const known = readings.get(result as object);
  if (known) return known;
  if (!isThrown(result)) return returned(result, tool, idempotent);
  try {
    return repair(attachedEnvelope(result) ?? describe(result, tool, idempotent));
  } catch {
    return repair(wire({ message: "The failure could not be read." }));
  }
}

function isThrown(result: unknown): result is Error {
  try {
    return isError(result);
  } catch {
    return false; // A proxy may refuse even this.
  }
}

function returned(result: unknown, tool?: string, idempotent?: boolean): Outcome {
  const opaque = isOpaque(tool);
  let found = unwrap(result, false, { opaque });
  if (!found.failure && found.text && !opaque && hasUnflaggedMatch(tool)) {
    const matched = classifyUnflagged(found.text, tool, idempotent);
    if (matched) found = { failure: matched, structured: true, inText: true };
  }
  if (!found.failure) return isNothing(found.data) ? "empty" : "ok";
  const failure = found.structured
    ? repair(found.failure)
    : classified(found.failure, found, tool, idempotent);
  let { envelope } = failure;
  if (found.beside) envelope = withPartialResults(envelope, found.beside);
  // The part that was lost may have warned of an effect, and what stands beside shows one.
  if (found.beside || (found.cut && !has(envelope, ROLES.effect))) {
    envelope = withUnknownEffect(envelope, idempotence(tool, { stated: idempotent }));
  }
  return { envelope, setAside: failure.setAside, inText: found.inText ?? false };
}

function isNothing(data: unknown): boolean {
  try {
    if (data instanceof Uint8Array) return data.length === 0;
    if (!isObject(data)) return isEmpty(data);
    if (stored(data, ROLES.empty) !== true) return Object.keys(data).length === 0;
    // A record may have such a key too, as a bin or a parking place does.
    const isSuccess = Object.keys(data).every((key) => has(SUCCESS.properties, key));
    return isSuccess || stored(data, ROLES.flag) === false;
  } catch {
    return false;
  }
}

/** The envelope for a failure that came without one, by what its text says. */
function classified(
  failure: JsonObject,
  found: Found,
  tool?: string,
  idempotent?: boolean,
): Failure {
  const guess = classifyProse(found.text ?? "", tool, found.rpcCode, idempotent);
  if (!guess) return repair(failure);
  const { message, retryable = true } = claims(failure);
  // Where the text is a whole JSON object, the message in it says more.
  const words = message === found.text ? {} : wire({ message });
  const { envelope, setAside } = repair({ ...failure, ...guess, ...words });
  return { envelope: retryable === true ? envelope : withoutRetry(envelope), setAside };
}

/** A failure that also has what its record said, which is often the id of what was made. */
function withPartialResults(envelope: Envelope, members: JsonObject): Envelope {
  const { partial_results: earlier = null, message = "" } = byRole(envelope);
  let results: unknown = members;
  if (isObject(earlier) && !Object.keys(members).some((key) => has(earlier, key))) {
    results = { ...earlier, ...members };
  } else if (earlier !== null) {
    results = isArray(earlier) ? [...earlier, members] : [earlier, members];
  }
  const name = ROLES.partial_results ?? "partial_results";
  const kept = repair({ ...envelope, [name]: results });
  if (!has(kept.setAside, name)) return kept.envelope;
  return amended(envelope, { message: `${message} ${JSON.stringify(members)}`.trim() });
}
