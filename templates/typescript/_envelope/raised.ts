/** Recognises a thrown ToolFailure, without needing its class. */

import { type JsonObject, isObject, property } from "../_base/json-values.js";
import { parse } from "../_base/parse.js";
import { redactEnvelope } from "./outgoing.js";

/** Marks a ToolFailure of any copy of the package, and holds that copy's `redactEnvelope`. */
export const FAILURE = Symbol.for("errcontract.ToolFailure");

/** The envelope of a ToolFailure. */
export function attachedEnvelope(error: unknown): JsonObject | undefined {
  if (typeof error !== "object" || error === null || !(FAILURE in error)) return undefined;
  const envelope = property(error, "envelope");
  const redact: unknown = Reflect.get(error, FAILURE);
  if (!isObject(envelope)) return undefined;
  if (redact === redactEnvelope) return envelope;
  // Only its own contract knows which fields are sensitive. Release 0.1 has only the message.
  const redacted: unknown =
    typeof redact === "function" ? redact(envelope) : parse(String(property(error, "message")));
  return isObject(redacted) ? redacted : envelope;
}
