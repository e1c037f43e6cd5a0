/** One failed attempt, with all that is known of its effect, and the error that goes up. */

import type { Guard } from "../_base/rows.js";
import { describe } from "../_classify/causes.js";
import { withUnknownEffect } from "../_envelope/effects.js";
import { guardFor } from "../_envelope/guards.js";
import { policy } from "../_envelope/policy.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { type Failure, repair } from "../_envelope/repair.js";
import { asReworded, causesOf } from "../_envelope/rewording.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { canonicalName } from "../_envelope/tools.js";
import { ToolFailure } from "../_failures/failure.js";
import { failureOf } from "../_failures/lookup.js";
import { Scope } from "./scope.js";

/** How an attempt failed. */
export type Outcome = { readonly thrown: unknown } | { readonly returned: Failure };

export interface Setback {
  readonly envelope: Envelope;
  readonly guard: Guard | undefined;
  /** Undefined if the failure was returned. */
  readonly error: unknown;
  /** As declared, but false for a call that declares nothing and was seen to write. */
  readonly idempotent: boolean | undefined;
  /** More than one if a call within the attempt was retried. */
  readonly attempts: number;
  /** Whether it shows only the step that failed, and not what the attempt did before that. */
  readonly oneStep: boolean;
}

/** The call that a failure was thrown for. */
export interface Origin {
  readonly tool: string | undefined;
  readonly attempts: number;
  readonly oneStep: boolean;
}

/** Holds a failure's origin, in this copy of the package and any other. */
const ORIGIN = Symbol.for("errcontract.Origin");

export function setbackOf(outcome: Outcome, tool: string | undefined, scope: Scope): Setback {
  const error = "thrown" in outcome ? outcome.thrown : undefined;
  const hasWritten = scope.hasWritten();
  const idempotent = hasWritten ? (scope.idempotent ?? false) : scope.idempotent;
  const failure: Failure =
    "returned" in outcome
      ? outcome.returned
      : repair(attachedEnvelope(error) ?? describe(error, tool, idempotent));
  const oneStep = "thrown" in outcome && (!attachedEnvelope(error) || isOfAnotherStep(error, tool));
  const causes = causesOf(error);
  // An error that follows an inner call's failure answers it, even if it names no cause.
  if ("thrown" in outcome && scope.innerFailure !== error) causes.push(scope.innerFailure);
  let envelope = asReworded(failure.envelope, causes, idempotent);
  // Text that a tool returned may be data, such as a stored envelope taken from a queue.
  const mayBeData = failure.inText && policy.invitesRetry(byRole(envelope));
  if (hasWritten || ((oneStep || mayBeData) && !idempotent)) {
    envelope = withUnknownEffect(envelope, idempotent);
  }
  const spent = [error, ...causes].map((each) => originOf(each)?.attempts ?? 1);
  const attempts = Math.max(byRole(envelope).attempts ?? 1, ...spent);
  return { envelope, guard: guardFor(failure, tool), error, idempotent, attempts, oneStep };
}

/** The error for an envelope. If the cause is of the user's own subclass, so is this. */
export function failureFor(envelope: Envelope, cause: unknown, origin: Origin): ToolFailure {
  return Object.defineProperty(failureOf(envelope, cause), ORIGIN, { value: origin });
}

function originOf(error: unknown): Origin | undefined {
  return attachedEnvelope(error) && (Reflect.get(error as object, ORIGIN) as Origin | undefined);
}

/** Whether a failure comes from a call of another tool, and says nothing of this one's work. */
function isOfAnotherStep(error: unknown, tool: string | undefined): boolean {
  const origin = originOf(error);
  if (!origin?.oneStep) return false;
  return canonicalName(origin.tool ?? "") !== canonicalName(tool ?? "");
}
