/** The error that goes up when the attempts at a call end. */

import { isTelling } from "../_base/json-values.js";
import type { Decision } from "../_base/policy.js";
import type { RoleValues } from "../_base/rows.js";
import { mayHaveTakenEffect, withWarning } from "../_envelope/effects.js";
import { policy } from "../_envelope/policy.js";
import { withoutRetry } from "../_envelope/repair.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { ToolFailure } from "../_failures/failure.js";
import { failureOf } from "../_failures/lookup.js";
import { withHistory } from "./history.js";
import { ORIGIN, tellOuter } from "./origins.js";
import { reportFinal } from "./reporting.js";
import { type CallOrigin, Scope } from "./scope.js";
import { type Setback, reportOf } from "./setback.js";

/** May change the failure that goes up. */
export type LastWord = (envelope: Envelope) => Envelope;

interface Ending {
  /** Whether the call must not be retried, though its failure invites that. */
  readonly isUsedUp: boolean;
  readonly lastWord: LastWord | undefined;
}

/** The failure of a call, once reported. It tells every caller what was found out here. */
export function giveUp(setback: Setback, scope: Scope, { isUsedUp, lastWord }: Ending): ToolFailure {
  let envelope = withHistory(setback.envelope, scope);
  const known = byRole(envelope);
  // Even a caller that takes an alternative has to know that a write is behind it.
  const hasWritten = scope.hasWritten() && !setback.idempotent;
  const notSafe = hasWritten || policy.mustCheckFirst(known, setback.idempotent);
  if (notSafe) envelope = withWarning(envelope);
  else if (isUsedUp) envelope = withoutRetry(envelope);
  envelope = lastWord?.(envelope) ?? envelope;

  scope.mayHaveActed = notSafe || showsAnEffect(known, setback, scope);
  const oneStep = setback.oneStep || known.effect === "none";
  const origin: CallOrigin = { tool: scope.tool, attempts: scope.attempts, oneStep };
  const failure = failureOf(envelope, setback.error);
  Object.defineProperty(failure, ORIGIN, { value: origin });
  if (scope.outer) scope.outer.lastFailure = failure;
  tellOuter(scope, envelope, origin);

  const decision = nextStep(envelope, setback, scope);
  reportFinal(reportOf(setback, scope, envelope, decision), scope.outer, failure);
  return failure;
}

/** Whether a write that failed may have been done. Its key is no help to a call around it. */
function showsAnEffect(known: RoleValues, setback: Setback, scope: Scope): boolean {
  if (isTelling(known.partial_results) && known.effect !== "none") return true;
  const attempts = [known, ...scope.retried];
  return setback.oneStep || attempts.some((each) => mayHaveTakenEffect(each, false));
}

/** What the caller should do next. */
function nextStep(envelope: Envelope, { idempotent, guard }: Setback, scope: Scope): Decision {
  const known = byRole(envelope);
  // Not every contract has a field for the attempts.
  if (!policy.asksForRevision(known)) known.attempts = scope.attempts;
  return policy.decide(known, idempotent, guard);
}
