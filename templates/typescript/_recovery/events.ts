/** Tells the console, and whoever has asked, of each failure. */

import { asyncContext, within } from "../_base/async-context.js";
import { asText, isError, property, toJson } from "../_base/json-values.js";
import type { Decision } from "../_base/policy.js";
import { clip } from "../_base/text.js";
import { runningCall } from "../_envelope/effects.js";
import { sendingRule } from "../_envelope/outgoing.js";
import { Redactor, redact, redactText } from "../_envelope/redact.js";
import { causesOf } from "../_envelope/rewording.js";
import { type Envelope, byRole, typed } from "../_envelope/roles.js";
import { dumps } from "../_results/dumps.js";
import { NAME } from "../_tables/contract.js";
import type { _AnyEnvelope } from "../_tables/types.js";
import { type Scope, currentScope } from "./scope.js";

/** A failed attempt or a refusal. */
export interface FailureEvent {
  readonly tool: string | undefined;
  /** As `dumps` sends it: redacted, and within the budget. */
  readonly envelope: _AnyEnvelope;
  readonly decision: Decision;
  /** What the tool threw, if anything. It is not redacted. */
  readonly exception: unknown;
  /** False if another attempt follows. */
  readonly final: boolean;
}

/** What is known of a failure, before anything is redacted. */
export interface FailureReport {
  readonly tool: string | undefined;
  readonly envelope: Envelope;
  readonly decision: Decision;
  readonly exception?: unknown;
  readonly query: () => unknown;
  /** Those of the calls around it, and of the inner calls whose failures it has taken over. */
  readonly otherQueries?: readonly (() => unknown)[];
}

type Callback = (event: FailureEvent) => unknown;

const NAME_WIDTH = 128;
const MESSAGE_WIDTH = 300;

const listeners = new Set<{ callback: Callback }>();
const inCallback = asyncContext<boolean>();
/** For each call, the queries of the inner calls whose failures it has taken over. */
const innerQueries = new WeakMap<Scope, (() => unknown)[]>();

/**
 * Calls back for each failed attempt and refusal. Gives a function that removes the callback.
 *
 *     const remove = onFailure(({ tool, decision }) => count(tool, decision.action));
 *
 * Nothing waits for the callback. If it throws or rejects, the call goes on as it would have.
 */
export function onFailure(callback: Callback): () => void {
  if (typeof callback !== "function") throw new TypeError("onFailure() takes a function");
  const listener = { callback };
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Notes that a call has failed of an inner call's failure. */
export function noteTakenOver(scope: Scope, inner: FailureReport): void {
  const known = innerQueries.get(scope) ?? [];
  innerQueries.set(scope, [...known, inner.query, ...(inner.otherQueries ?? [])]);
}

/** A report with the queries of the calls that it concerns, so that their secrets are known. */
export function withOtherQueries(report: FailureReport): FailureReport {
  const scope = currentScope();
  if (!scope) return report;
  const around = scope.outwards().map((each) => each.query);
  const others = new Set([...around, ...(innerQueries.get(scope) ?? [])]);
  return { ...report, otherQueries: [...others].filter((each) => each !== report.query) };
}

/** Logs a failure, and calls the callbacks. */
export function publish(given: FailureReport, final: boolean): void {
  const report = final ? given : withOtherQueries(given); // A final one has them from its call.
  const queries = [report.query, ...(report.otherQueries ?? [])].map((each) => toJson(each()));
  const redactor = new Redactor();
  redactor.redact(queries, {});
  const clean = redactor.withoutEchoes(report.envelope, sendingRule(report.envelope));
  const envelope = JSON.parse(dumps(clean)) as Envelope;
  const message = byRole(envelope).message ?? "";
  const { decision, exception } = report;
  const tool = report.tool && redactText(report.tool);
  const event = { tool, envelope: typed(envelope), decision, exception, final };

  // A model may have made up the name, and anyone the message, so neither may start a line.
  const name = JSON.stringify(clip(tool ?? "a call", NAME_WIDTH)).slice(1, -1);
  const quoted = JSON.stringify(clip(message, MESSAGE_WIDTH));
  const { category, attempts } = byRole(envelope);
  if (final) {
    const line = `${NAME}: ${name} failed (${category}, ${decision.action}): ${quoted}`;
    const fields = { tool, envelope, decision, final };
    const context = [report.envelope, queries];
    const stack = exception === undefined ? [] : [`\n${hidden(stackOf(exception), context)}`];
    console[decision.action === "escalate" ? "error" : "warn"]("%s", line, fields, ...stack);
  } else {
    const after = attempts === undefined ? "" : ` after attempt ${attempts}`;
    console.warn(`${NAME}: retrying ${name} in ${decision.waitMs} ms${after}: ${quoted}`);
  }

  // A callback is not told of the failures that it causes, as that might never end.
  if (inCallback?.getStore()) return;
  for (const { callback } of [...listeners]) void callSafely(callback, event);
}

async function callSafely(callback: Callback, event: FailureEvent): Promise<void> {
  try {
    // What the callback does is no part of the call that failed.
    await within(runningCall, undefined, () => within(inCallback, true, () => callback(event)));
  } catch (error) {
    console.warn(`${NAME}: a callback of onFailure threw: ${redactText(stackOf(error))}`);
  }
}

/** Text without its own secrets, or any that it repeats from some other data. */
function hidden(text: string, context: unknown[]): string {
  return String(property(redact({ context: toJson(context), text }), "text"));
}

/** The stacks of an error and its causes. Its other fields often hold a request's credentials. */
function stackOf(error: unknown): string {
  const stacks = [error, ...causesOf(error)].map((each) =>
    isError(each) && each.stack ? each.stack : asText(redact(toJson(each))),
  );
  return stacks.join("\nCaused by: ");
}
