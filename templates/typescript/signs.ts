/** What the classifier has found out about a failure, and the envelope that follows from it. */

import { ERRORS, FALLBACK, MATCHES, CATEGORY_OF_KIND } from "./contract.js";
import { amended, defaults, repair, withoutRetry } from "./envelope.js";
import { redactText } from "./redact.js";
import { type Envelope, wire } from "./roles.js";
import type { Effect, Match } from "./tables.js";

/** What the spec's `matches` may know a failure by. */
export type Key = readonly [kind: Match["kind"], value: string];

/** One of the five verdicts, and what else is known. By default only `transient` is retried. */
export interface Sign {
  readonly verdict: string;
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

/** The envelope for a sign, or for the code that it was matched to. */
export function envelopeOf(sign: Sign, code?: string): Envelope {
  if (code !== undefined) {
    // One request says nothing of the steps before it, so a classifier never says `none`.
    const effect = ERRORS.get(code)?.effect === "unknown" ? "unknown" : sign.effect;
    return amended(defaults(code, {}), { effect, retry_after_ms: sign.waitMs });
  }
  const retryable = sign.retryable ?? sign.verdict === "transient";
  const category = CATEGORY_OF_KIND.get(sign.verdict) ?? FALLBACK;
  const { envelope } = repair(
    wire({
      flag: true,
      category,
      retryable,
      message: redactText(sign.message),
      category_detail: category === CATEGORY_OF_KIND.get("other") ? sign.detail : undefined,
      effect: sign.effect,
      retry_after_ms: sign.waitMs,
    }),
  );
  return retryable ? envelope : withoutRetry(envelope);
}
