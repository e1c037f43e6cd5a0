/** What the classifier has found out about a failure, and the envelope that follows from it. */

import type { Effect, FailureKind, Match } from "../_base/rows.js";
import { defaults } from "../_envelope/defaults.js";
import { redactText } from "../_envelope/redact.js";
import { amended, repair, withoutRetry } from "../_envelope/repair.js";
import { type Envelope, wire } from "../_envelope/roles.js";
import { CATEGORY_OF_KIND, ERRORS, FALLBACK, MATCHES } from "../_tables/contract.js";

/** What the spec's `matches` may know a failure by. */
export type Key = readonly [kind: Match["kind"], value: string];

/** The kind of a failure, and what else is known. By default only `transient` is retried. */
export interface Diagnosis {
  readonly kind: FailureKind;
  readonly message: string;
  readonly detail: string;
  readonly retryable?: boolean | undefined;
  readonly waitMs?: number | undefined;
  readonly effect?: Effect | undefined;
  /** The most specific first. */
  readonly keys?: readonly Key[];
  /** Whether this knows better than an error around it that speaks only of a failed connection. */
  readonly decisive?: boolean;
}

/** The code that the spec gives to the first key that it knows. One for the tool wins. */
export function matched(keys: readonly Key[], tool: string | undefined): string | undefined {
  for (const scope of [tool, null]) {
    for (const [kind, value] of keys) {
      const match = MATCHES.find((m) => m.kind === kind && m.value === value && m.tool === scope);
      if (match) return match.code;
    }
  }
  return undefined;
}

/** The envelope for a diagnosis, or for the code that it was matched to. */
export function envelopeOf(diagnosis: Diagnosis, code?: string): Envelope {
  if (code !== undefined) {
    // One request says nothing of the steps before it, so a classifier never says `none`.
    const effect = ERRORS.get(code)?.effect === "unknown" ? "unknown" : diagnosis.effect;
    return amended(defaults(code, {}), { effect, retry_after_ms: diagnosis.waitMs });
  }
  const retryable = diagnosis.retryable ?? diagnosis.kind === "transient";
  const category = CATEGORY_OF_KIND.get(diagnosis.kind) ?? FALLBACK;
  const { envelope } = repair(
    wire({
      flag: true,
      category,
      retryable,
      message: redactText(diagnosis.message),
      category_detail: category === CATEGORY_OF_KIND.get("other") ? diagnosis.detail : undefined,
      effect: diagnosis.effect,
      retry_after_ms: diagnosis.waitMs,
    }),
  );
  return retryable ? envelope : withoutRetry(envelope);
}
