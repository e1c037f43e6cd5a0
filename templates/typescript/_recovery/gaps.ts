/** The envelope that stands for a branch of `gather` that failed. */

import { same } from "../_base/json-values.js";
import { describe } from "../_classify/causes.js";
import { type Diagnosis, envelopeOf } from "../_classify/diagnosis.js";
import { withUnknownEffect, withWarning } from "../_envelope/effects.js";
import { amended } from "../_envelope/repair.js";
import { asReworded, causesOf } from "../_envelope/rewording.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { decide } from "../_results/decide.js";
import { withCheckpoint } from "./checkpoints.js";
import type { FailureReport } from "./events.js";
import { withHistory } from "./history.js";
import { reportFinal, takeOver } from "./reporting.js";
import { Scope } from "./scope.js";
import { type Outcome, originOf } from "./setback.js";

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
  let gap = ending ? cutShort(ending, call) : failed(outcome, name);
  gap = withCheckpoint(gap, scope, ending !== undefined || originOf(error) !== undefined);
  if (branch.hasWritten) gap = withWarning(withUnknownEffect(gap, false));
  gap = amended(gap, { attempted_query: byRole(gap).attempted_query ?? name });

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

function failed(outcome: Outcome, name: string): Envelope {
  if ("returned" in outcome) return outcome.returned.envelope;
  const envelope = describe(outcome.thrown, name, false, { quiet: true });
  return asReworded(envelope, causesOf(outcome.thrown), undefined);
}

/** The failure of a branch that was stopped, with what is known of the call that it was in. */
function cutShort(ending: Diagnosis, call: Scope | undefined): Envelope {
  const gap = withUnknownEffect(envelopeOf(ending));
  return call ? withHistory(withCheckpoint(gap, call, true), call) : gap;
}
