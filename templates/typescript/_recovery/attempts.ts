/** The attempts at one call: when to repeat it, and what goes up when they end. */

import { isTelling } from "../_base/json-values.js";
import { unlessAborted } from "../_base/signals.js";
import { clip } from "../_base/text.js";
import { passesThrough } from "../_classify/causes.js";
import { isForTheClient } from "../_classify/libraries.js";
import { withWarning } from "../_envelope/effects.js";
import { policy } from "../_envelope/policy.js";
import { redactText } from "../_envelope/redact.js";
import { withoutRetry } from "../_envelope/repair.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { ToolFailure } from "../_failures/failure.js";
import { failureIn } from "../_results/read.js";
import { NAME } from "../_tables/contract.js";
import { withHistory } from "./history.js";
import { Scope } from "./scope.js";
import { type Outcome, type Setback, failureFor, setbackOf } from "./setback.js";
import { holdsStream } from "./streams.js";

interface Options {
  readonly tool: string | undefined;
  /** The arguments themselves, to look for streams in. */
  readonly args: readonly unknown[];
  /** May change the failure that goes up. */
  readonly lastWord?: (envelope: Envelope) => Envelope;
}

export class Attempts {
  readonly #scope: Scope;
  readonly #options: Options;

  constructor(scope: Scope, options: Options) {
    this.#scope = scope;
    this.#options = options;
  }

  /** The first result of `attempt` that is no failure. Otherwise rejects with a ToolFailure. */
  run<T>(attempt: () => T): Promise<Awaited<T>> {
    return this.#scope.run(() => this.#repeat(attempt));
  }

  async #repeat<T>(attempt: () => T): Promise<Awaited<T>> {
    const scope = this.#scope;
    for (;;) {
      let outcome: Outcome;
      scope.innerFailure = undefined;
      try {
        for (const signal of scope.signals) signal.throwIfAborted();
        const result = await unlessAborted(attempt(), scope.signals);
        const returned = failureIn(result, this.#options.tool, scope.idempotent);
        if (!returned) return result;
        outcome = { returned };
      } catch (thrown) {
        for (const signal of scope.signals) signal.throwIfAborted();
        if (passesThrough(thrown) || isForTheClient(thrown)) throw thrown;
        outcome = { thrown };
      }
      const setback = setbackOf(outcome, this.#options.tool, scope);
      scope.attempts += setback.attempts;
      const waitMs = this.#waitAfter(setback);
      if (waitMs === undefined) throw this.#failure(setback);
      const known = byRole(setback.envelope);
      scope.retried.push(known);
      const said = JSON.stringify(clip(redactText(clip(known.message ?? "", 2000)), 200));
      const when = `in ${Math.round(waitMs)} ms after attempt ${scope.attempts}`;
      console.warn(`${NAME}: retrying ${this.#options.tool ?? "a call"} ${when}: ${said}`);
      await scope.wait(waitMs);
    }
  }

  /** The milliseconds until the next attempt, or undefined if there is to be none. */
  #waitAfter({ envelope, idempotent, guard }: Setback): number | undefined {
    const scope = this.#scope;
    const known = { ...byRole(envelope), attempts: scope.attemptsInAll() };
    if (policy.decide(known, idempotent, guard).action !== "retry") return undefined;
    if (scope.hasAsked || holdsStream(this.#options.args)) return undefined;
    const backoff = policy.backoffMs(known.attempts) * (0.5 + Math.random() / 2);
    const waitMs = Math.max(known.retry_after_ms ?? 0, backoff);
    return scope.hasTimeFor(waitMs) ? waitMs : undefined;
  }

  /** The error that goes up. It tells every caller what was found out here. */
  #failure(setback: Setback): ToolFailure {
    const [scope, { tool, lastWord }] = [this.#scope, this.#options];
    let envelope = withHistory(setback.envelope, scope);
    const known = byRole(envelope);
    const notSafe = policy.mustCheckFirst(known, setback.idempotent);
    if (notSafe) envelope = withWarning(envelope);
    else if (scope.hasAsked && policy.invitesRetry(known)) envelope = withoutRetry(envelope);
    envelope = lastWord?.(envelope) ?? envelope;
    const didSomeWork = isTelling(known.partial_results) && known.effect !== "none";
    scope.mayHaveActed = notSafe || known.effect === "unknown" || didSomeWork;
    const oneStep = setback.oneStep || known.effect === "none";
    const origin = { tool, attempts: scope.attempts, oneStep };
    const failure = failureFor(envelope, setback.error, origin);
    if (scope.outer) scope.outer.innerFailure = failure;
    return failure;
  }
}
