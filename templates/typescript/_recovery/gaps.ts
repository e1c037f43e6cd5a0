/** The envelope that stands for a branch of `gather` that failed. */

import { same } from "../_base/json-values.js";
import { describe } from "../_classify/causes.js";
import { type Diagnosis, envelopeOf } from "../_classify/diagnosis.js";
import { withUnknownEffect, withWarning } from "../_envelope/effects.js";
import { policy } from "../_envelope/policy.js";
import { amended, withoutRetry } from "../_envelope/repair.js";
import { asReworded, causesOf } from "../_envelope/rewording.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { decide } from "../_results/decide.js";
import { withCheckpoint } from "./checkpoints.js";
import type { FailureReport } from "./events.js";
import { withHistory } from "./history.js";
import {
  type Outcome,
  attemptsBehind,
  causesWithin,
  originOf,
  originWithin,
  tellOuter,
} from "./origins.js";
import { reportFinal, takeOver } from "./reporting.js";
import { Scope } from "./scope.js";

export interface FailedBranch {
  readonly name: string;
  readonly scope: Scope;
  readonly hasWritten: boolean;
  /** Why it was cut short, if it was. */
  readonly ending: Diagnosis | undefined;
  /** The call that it was in, or that it consists of. */
  readonly call: Scope | undefined;
}

/** The gap of a branch, once reported. */
export function gapOf(outcome: Outcome, branch: FailedBranch): Envelope {
  const { name, scope, ending } = branch;
  const error = "thrown" in outcome ? outcome.thrown : undefined;
  const [inner] = takeOver(scope, outcome);
  const call = ending && branch.call;
  const origin = originWithin(outcome, scope);
  let gap = ending ? cutShort(ending, call) : failed(outcome, branch);
  gap = withCheckpoint(gap, scope, ending !== undefined || origin !== undefined);
  if (branch.hasWritten) gap = withWarning(withUnknownEffect(gap, false));
  else if (scope.hasAsked && policy.invitesRetry(byRole(gap))) gap = withoutRetry(gap);
  gap = amended(gap, { attempted_query: byRole(gap).attempted_query ?? name });
  const attempts = attemptsBehind(outcome, gap, scope);
  const oneStep = byRole(gap).effect === "none" || origin?.oneStep === true;
  tellOuter(scope, gap, { tool: undefined, attempts, oneStep });

  const source = inner ?? call;
  const report: FailureReport = {
    tool: source ? source.tool : name,
    envelope: gap,
    decision: decide(gap, { tool: source?.tool }),
    exception: inner ? inner.exception : error,
    query: source?.query ?? (() => name),
  };
  const thrown = [error, ...causesOf(error)].find(originOf) as object | undefined;
  reportFinal(inner && same(inner.envelope, gap) ? inner : report, scope.outer, thrown);
  return gap;
}

function failed(outcome: Outcome, { name, scope }: FailedBranch): Envelope {
  if ("returned" in outcome) return outcome.returned.envelope;
  const envelope = describe(outcome.thrown, name, false, { quiet: true });
  return asReworded(envelope, causesWithin(outcome, scope), undefined);
}

/** The failure of a branch that was stopped, with what is known of the call that it was in. */
function cutShort(ending: Diagnosis, call: Scope | undefined): Envelope {
  const gap = withUnknownEffect(envelopeOf(ending));
  return call ? withHistory(withCheckpoint(gap, call, true), call) : gap;
}
