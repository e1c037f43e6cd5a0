/** The attempts at one call: when to repeat it, and what goes up when they end. */

import { isArray, isObject, same, toJson } from "../_base/json-values.js";
import { repeatIsSafe } from "../_base/policy.js";
import type { RoleValues } from "../_base/rows.js";
import { sleep, unlessAborted } from "../_base/signals.js";
import { clip } from "../_base/text.js";
import { describe, passesThrough } from "../_classify/causes.js";
import { isForTheClient } from "../_classify/libraries.js";
import { guardFor } from "../_envelope/guards.js";
import { policy } from "../_envelope/policy.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { redact, redactText } from "../_envelope/redact.js";
import { type Failure, amended, repair, withoutRetry } from "../_envelope/repair.js";
import { type Envelope, FIELDS, type RoleClaims, byRole } from "../_envelope/roles.js";
import { idempotence } from "../_envelope/tools.js";
import * as catalog from "../_failures/catalog.js";
import { CategoryFailure, ToolFailure } from "../_failures/failure.js";
import { failureIn } from "../_results/read.js";
import { NAME, POLICY, ROLES } from "../_tables/contract.js";
import { CHECK_FIRST } from "../_tables/decisions.js";

export interface Call {
  readonly tool: string | undefined;
  /** Overrules what the spec says of the tool. */
  readonly idempotent: boolean | undefined;
  readonly signals: readonly AbortSignal[];
  /** What to report as the attempted query. */
  readonly query: () => unknown;
  /** False where the first attempt uses up an argument. */
  readonly repeatable: boolean;
}

/** One failed attempt. */
interface Setback extends Failure {
  readonly cause?: unknown;
  /** Whether it came from an error that is no ToolFailure. */
  readonly raw: boolean;
}

const NO_QUERY = FIELDS.get(ROLES.attempted_query ?? "")?.placeholder;

/** For each failure thrown here: its tool, its attempts, and whether it speaks for one step only. */
const origins = new WeakMap<object, { tool: string | undefined; spent: number; step: boolean }>();
let waitingOff = 0;

/** For tests: while `body` runs, no retry sleeps, anywhere. Waits still spend the deadline. */
export async function noWaiting<T>(body: () => T): Promise<Awaited<T>> {
  waitingOff += 1;
  try {
    return await body();
  } finally {
    waitingOff -= 1;
  }
}

export class Attempts {
  readonly #call: Call;
  readonly #idempotent: boolean | undefined;
  readonly #earlier: RoleValues[] = [];
  readonly #abandoned = new AbortController();
  #deadline = performance.now() + POLICY.deadline_ms;
  #spent = 0;

  constructor(call: Call) {
    this.#call = call;
    this.#idempotent = call.idempotent ?? idempotence(call.tool);
  }

  /** The first result of `attempt` that is no failure. Otherwise rejects with a ToolFailure. */
  async run<T>(attempt: () => T): Promise<Awaited<T>> {
    const signals = [...this.#call.signals, this.#abandoned.signal];
    for (;;) {
      let setback: Setback;
      try {
        for (const signal of signals) signal.throwIfAborted();
        const result = await unlessAborted(attempt(), signals);
        const failure = failureIn(result);
        if (!failure) return result;
        setback = { ...failure, raw: false };
      } catch (error) {
        for (const signal of signals) signal.throwIfAborted();
        if (passesThrough(error) || isForTheClient(error)) throw error;
        const own = attachedEnvelope(error);
        const envelope = own ?? describe(error, this.#call.tool, this.#idempotent ?? false);
        setback = { ...repair(envelope), cause: error, raw: !own };
      }
      const waitMs = this.#waitOrThrow(setback);
      if (waitingOff > 0) this.#deadline -= waitMs;
      else await sleep(waitMs, signals);
    }
  }

  /** Makes no further attempt. */
  abandon(reason: unknown): void {
    this.#abandoned.abort(reason);
  }

  /** A failure with the call that was tried, and the best of what its attempts achieved. */
  withContext(envelope: Envelope): Envelope {
    const known = byRole(envelope);
    const history = [known, ...this.#earlier];
    const changes: RoleClaims = { attempts: this.#spent || undefined };
    if (known.attempted_query === undefined || same(known.attempted_query, NO_QUERY)) {
      changes.attempted_query = redact(toJson(this.#call.query()));
    }
    const [best] = history
      .filter((each) => "partial_results" in each)
      .sort((a, b) => amount(b.partial_results) - amount(a.partial_results));
    if (best) {
      changes.partial_results = best.partial_results;
      changes.omitted = best.omitted ?? known.omitted;
    }
    const alike = history.filter((each) => each.category === known.category);
    changes.alternatives = alike.find((each) => each.alternatives)?.alternatives;
    const effects = history.map((each) => each.effect);
    const harmless = effects.every((effect) => effect === "none") ? "none" : undefined;
    changes.effect = effects.includes("unknown") ? "unknown" : harmless;
    return amended(envelope, changes);
  }

  /** The milliseconds to wait before the next attempt. Throws the failure if there is none. */
  #waitOrThrow(setback: Setback): number {
    const { tool, repeatable } = this.#call;
    const origin = origins.get(setback.cause as object);
    const known = byRole(setback.envelope);
    // An inner layer speaks only for its own step, not for those before it in this tool.
    const unsure = !this.#idempotent && (setback.raw || (origin?.step && origin.tool !== tool));
    if (unsure) known.effect = "unknown";
    known.attempts = this.#spent += known.attempts ?? origin?.spent ?? 1;
    const { action } = policy.decide(known, this.#idempotent, guardFor(setback, tool));
    const backoff = policy.backoffMs(this.#spent) * (0.5 + Math.random() / 2);
    const waitMs = Math.max(known.retry_after_ms ?? 0, backoff);
    if (action === "retry" && repeatable && performance.now() + waitMs <= this.#deadline) {
      this.#earlier.unshift(known);
      const said = JSON.stringify(clip(redactText(clip(known.message ?? "", 2000)), 200));
      const when = `in ${Math.round(waitMs)} ms after attempt ${this.#spent}`;
      console.warn(`${NAME}: retrying ${tool ?? "a call"} ${when}: ${said}`);
      return waitMs;
    }
    let envelope = this.withContext(amended(setback.envelope, { effect: known.effect }));
    if (policy.invitesRetry(known) && !repeatIsSafe(known.effect, this.#idempotent)) {
      const message = `${known.message ?? ""} ${CHECK_FIRST}`.trim();
      envelope = withoutRetry(amended(envelope, { message }));
    }
    const failure = failureOf(envelope, setback.cause);
    const step = setback.raw || unsure || byRole(envelope).effect === "none";
    origins.set(failure, { tool, spent: this.#spent, step });
    throw failure;
  }
}

/** A valid envelope in the most specific class that there is for it, the user's own included. */
function failureOf(envelope: Envelope, cause: unknown): ToolFailure {
  const { category, code } = byRole(envelope);
  const classes = Object.values(catalog as object) as (typeof CategoryFailure)[];
  const ofCategory = classes.filter((each) => each.category === category);
  const kind =
    ofCategory.find((each) => each.code === code) ??
    ofCategory.find((each) => each.code === undefined) ??
    ToolFailure;
  const own = cause instanceof kind ? cause : undefined;
  const given = cause === undefined ? [envelope] : [envelope, { cause }];
  const failure = Reflect.construct(ToolFailure, given, own?.constructor ?? kind) as ToolFailure;
  return Object.assign(failure, own);
}

/** How much a partial result holds. */
function amount(value: unknown): number {
  if (isObject(value)) return Object.values(value).reduce<number>((n, x) => n + amount(x), 0);
  return isArray(value) ? value.length : 1;
}
