/** Recognises a thrown ToolFailure, without needing its class. */

import { type JsonObject, isObject, property } from "../_base/json-values.js";

/** Marks a ToolFailure, in this copy of the package and any other. */
export const FAILURE = Symbol.for("errcontract.ToolFailure");

/** The envelope of a ToolFailure. */
export function attachedEnvelope(error: unknown): JsonObject | undefined {
  const isFailure = typeof error === "object" && error !== null && FAILURE in error;
  const envelope = isFailure ? property(error, "envelope") : undefined;
  return isObject(envelope) ? envelope : undefined;
}
