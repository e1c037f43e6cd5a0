/** The decision on a result. */

import type { Decision } from "../_base/policy.js";
import { withEffectOfCode } from "../_envelope/effects.js";
import { guardFor } from "../_envelope/guards.js";
import { policy } from "../_envelope/policy.js";
import { asReworded, causesOf } from "../_envelope/rewording.js";
import { byRole } from "../_envelope/roles.js";
import { idempotence } from "../_envelope/tools.js";
import { REASONS } from "../_tables/decisions.js";
import { failureIn } from "./read.js";

interface Options {
  tool?: string | undefined;
  /** The call's arguments, by name. They matter if the tool has an idempotency key. */
  arguments?: unknown;
}

/**
 * What to do about a result: its `action`, the `waitMs` before a retry, and the `reason`.
 *
 * Name the `tool` so that its guards, and whether it is idempotent, are taken into account.
 */
export function decide(result: unknown, { tool, arguments: given }: Options = {}): Decision {
  const idempotent = idempotence(tool, { arguments: given });
  const failure = failureIn(result, tool, idempotent);
  if (!failure) return { action: "proceed", waitMs: 0, reason: REASONS.worked };
  const envelope = withEffectOfCode(failure.envelope, idempotent);
  const known = byRole(asReworded(envelope, causesOf(result), idempotent));
  return policy.decide(known, idempotent, guardFor(failure, tool));
}
