/** Says in an envelope that a call may have taken effect, with whatever fields the contract has. */

import { asyncContext } from "../_base/async-context.js";
import { repeatIsSafe } from "../_base/policy.js";
import type { RoleValues } from "../_base/rows.js";
import { ROLES } from "../_tables/contract.js";
import { CHECK_FIRST } from "../_tables/decisions.js";
import { policy } from "./policy.js";
import { amended, asFallback, withoutRetry } from "./repair.js";
import { type Envelope, byRole } from "./roles.js";
import { entryOf } from "./validate.js";

/** The innermost running call, for a classifier that is told of no tool. */
export const runningCall = asyncContext<{ readonly idempotent: boolean | undefined }>();

/** A failure of unknown effect. Where no field can say so, it says what follows from that. */
export function withUnknownEffect(
  envelope: Envelope,
  idempotent = runningCall?.getStore()?.idempotent,
): Envelope {
  if (ROLES.effect !== undefined) return amended(envelope, { effect: "unknown" });
  const notSafe = policy.mustCheckFirst({ ...byRole(envelope), effect: "unknown" }, idempotent);
  return idempotent === false || notSafe ? withWarning(envelope) : envelope;
}

/** A failure with the unknown effect that its code has, where no field could carry that. */
export function withEffectOfCode(envelope: Envelope, idempotent: boolean | undefined): Envelope {
  const isLost = ROLES.effect === undefined && entryOf(byRole(envelope).code)?.effect === "unknown";
  return isLost ? withUnknownEffect(envelope, idempotent) : envelope;
}

/** A failure that says to check the outcome first, and that nobody will retry or revise. */
export function withWarning(envelope: Envelope): Envelope {
  const said = (byRole(envelope).message ?? "").trimEnd();
  const stop = said === "" || /[.!?…。]$/.test(said) ? "" : ".";
  const message = `${said}${stop} ${CHECK_FIRST}`.trimStart();
  const warned = said.includes(CHECK_FIRST) ? envelope : amended(envelope, { message });
  const final = withoutRetry(warned);
  // A message that is too short for the warning leaves only the category to say it.
  return policy.decide(byRole(final)).action === "revise" ? asFallback(final) : final;
}

/** Whether a failure is one that the caller must look into before it makes the call again. */
export function mayHaveTakenEffect(known: RoleValues, idempotent: boolean | undefined): boolean {
  if (idempotent) return false;
  if (policy.mustCheckFirst(known, idempotent)) return true;
  // The rest are not repeated for reasons of their own, but a model may still try.
  if (policy.category(known.category).recovery !== "retry") {
    return known.effect === "unknown" && idempotent === false;
  }
  // A contract without the role says that an effect is unknown by ruling out a retry.
  const unmarked = ROLES.effect === undefined && !policy.invitesRetry(known);
  return !repeatIsSafe(unmarked ? "unknown" : known.effect, idempotent);
}

/** Whether a failure has an effect other than the `none` that its code has by default. */
export function statesItsEffect({ effect, code }: RoleValues): boolean {
  return effect === "none" ? entryOf(code)?.effect !== "none" : effect !== undefined;
}
