/** What a failure keeps of those that it has as its `cause`. */

import { isError } from "../_base/json-values.js";
import { CHECK_FIRST } from "../_tables/decisions.js";
import { statesItsEffect, withUnknownEffect } from "./effects.js";
import { policy } from "./policy.js";
import { attachedEnvelope } from "./raised.js";
import { amended, repair } from "./repair.js";
import { type Envelope, byRole } from "./roles.js";

const MAX_CAUSES = 50;

/** An error's causes, nearest first. */
export function causesOf(error: unknown): unknown[] {
  const causes: unknown[] = [];
  let link = error;
  while (isError(link) && link.cause !== undefined && causes.length < MAX_CAUSES) {
    link = link.cause;
    causes.push(link);
  }
  return causes;
}

/** A failure with the attempts that its causes spent, and any doubt about their effect. */
export function asReworded(
  given: Envelope,
  causes: readonly unknown[],
  idempotent: boolean | undefined,
): Envelope {
  let envelope = given;
  for (const attached of causes.map(attachedEnvelope)) {
    if (!attached) continue;
    const [own, earlier] = [byRole(envelope), byRole(repair(attached).envelope)];
    if (!policy.asksForRevision(own) && (earlier.attempts ?? 1) > (own.attempts ?? 1)) {
      envelope = amended(envelope, { attempts: earlier.attempts });
    }
    const inDoubt = earlier.effect === "unknown" || earlier.message?.includes(CHECK_FIRST);
    if (inDoubt && !statesItsEffect(own)) envelope = withUnknownEffect(envelope, idempotent);
  }
  return envelope;
}
