/**
 * Reports a failure as final only once, however many calls it goes up through.
 *
 * An inner call leaves its report with the call around it. If that call fails of the same failure,
 * its own report, which knows more, takes the other's place. If it carries on, the report goes out.
 */

import { same } from "../_base/json-values.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { causesOf } from "../_envelope/rewording.js";
import type { Envelope } from "../_envelope/roles.js";
import { decide } from "../_results/decide.js";
import { dumps } from "../_results/dumps.js";
import { type FailureReport, noteTakenOver, publish, withOtherQueries } from "./events.js";
import type { Outcome } from "./origins.js";
import { Scope, currentScope } from "./scope.js";

/** The failures of inner calls that each call may yet fail of, with what was thrown for them. */
const waiting = new WeakMap<Scope, Map<FailureReport, unknown>>();
/** The errors whose reports have gone out, or are waiting to. */
const reported = new WeakSet<object>();

/** Runs a call or a branch, and sends the reports that its start and its end settle. */
export function running<T>(scope: Scope, body: () => T): Promise<Awaited<T>> {
  if (scope.outer) sendWaiting(scope.outer);
  return scope.run(body, () => sendWaiting(scope));
}

/** Reports the failure that a call ends with, which it threw if `thrown` is given. */
export function reportFinal(
  report: FailureReport,
  outer: Scope | undefined,
  thrown?: object,
): void {
  const isKnown = [thrown, ...causesOf(thrown)].some((each) => reported.has(each as object));
  if (isKnown) return;
  if (thrown) reported.add(thrown);
  const heir = outer?.outwards().find((each) => each.running);
  const whole = withOtherQueries(report);
  if (heir) waiting.set(heir, (waiting.get(heir) ?? new Map()).set(whole, thrown));
  else publish(whole, true);
}

/** Reports a guard's refusal, or the failure of a call that was not run. */
export function reportOutcome(tool: string, envelope: Envelope, given?: unknown): void {
  const decision = decide(envelope, { tool, arguments: given });
  reportFinal({ tool, envelope, decision, query: () => given }, currentScope());
}

/** Takes back the reports of the inner failures that an attempt failed of. Sends the rest. */
export function takeOver(scope: Scope, outcome: Outcome): FailureReport[] {
  const behind = "thrown" in outcome ? [outcome.thrown, ...causesOf(outcome.thrown)] : [];
  const envelope = "thrown" in outcome ? attachedEnvelope(behind[0]) : outcome.returned.envelope;
  const reports = waiting.get(scope) ?? new Map<FailureReport, unknown>();
  const taken = [...reports].filter(
    ([report, thrown]) =>
      (thrown !== undefined && behind.includes(thrown)) ||
      same(envelope, report.envelope) ||
      same(envelope, JSON.parse(dumps(report.envelope))),
  );
  for (const [report, thrown] of taken) {
    reports.delete(report);
    reported.delete(thrown as object);
    noteTakenOver(scope, report);
  }
  sendWaiting(scope);
  return taken.map(([report]) => report);
}

function sendWaiting(scope: Scope): void {
  const reports = [...(waiting.get(scope)?.keys() ?? [])];
  waiting.delete(scope);
  for (const report of reports) publish(report, true);
}
