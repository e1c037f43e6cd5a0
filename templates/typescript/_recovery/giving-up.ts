/** The error that goes up when the attempts at a call end. */

import { isTelling } from "../_base/json-values.js";
import type { Decision } from "../_base/policy.js";
import { withWarning } from "../_envelope/effects.js";
import { policy } from "../_envelope/policy.js";
import { withoutRetry } from "../_envelope/repair.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { ToolFailure } from "../_failures/failure.js";
import { failureOf } from "../_failures/lookup.js";
import { withHistory } from "./history.js";
import { reportFinal } from "./reporting.js";
import { Scope } from "./scope.js";
import { type CallOrigin, ORIGIN, type Setback, reportOf } from "./setback.js";

/** May change the failure that goes up. */
export type LastWord = (envelope: Envelope) => Envelope;

/** The failure of a call, once reported. It tells every caller what was found out here. */
export function giveUp(setback: Setback, scope: Scope, lastWord?: LastWord): ToolFailure {
  let envelope = withHistory(setback.envelope, scope);
  const known = byRole(envelope);
  // Even a caller that takes an alternative has to know that a write is behind it.
  const hasWritten = scope.hasWritten() && !setback.idempotent;
  const notSafe = hasWritten || policy.mustCheckFirst(known, setback.idempotent);
  if (notSafe) envelope = withWarning(envelope);
  else if (scope.hasAsked && policy.invitesRetry(known)) envelope = withoutRetry(envelope);
  envelope = lastWord?.(envelope) ?? envelope;

  const didSomeWork = isTelling(known.partial_results) && known.effect !== "none";
  scope.mayHaveActed = notSafe || known.effect === "unknown" || didSomeWork;
  const oneStep = setback.oneStep || known.effect === "none";
  const origin: CallOrigin = { tool: scope.tool, attempts: scope.attempts, oneStep };
  const failure = failureOf(envelope, setback.error);
  Object.defineProperty(failure, ORIGIN, { value: origin });
  if (scope.outer) scope.outer.innerFailure = failure;

  const decision = nextStep(envelope, setback, scope);
  reportFinal(reportOf(setback, scope, envelope, decision), scope.outer, failure);
  return failure;
}

/** What the caller should do next. */
function nextStep(envelope: Envelope, { idempotent, guard }: Setback, scope: Scope): Decision {
  const known = byRole(envelope);
  // Not every contract has a field for the attempts.
  if (!policy.asksForRevision(known)) known.attempts = scope.attempts;
  return policy.decide(known, idempotent, guard);
}
