/** The decision, as a pure function of a failure's fields and the contract's tables. */

import type { Budgets, Category, Effect, Guard, Recovery, RoleValues } from "./rows.js";

/** What to do next, how long to wait before a retry, and why. */
export interface Decision {
  readonly action: "proceed" | Recovery;
  readonly waitMs: number;
  readonly reason: string;
}

/** Why each decision is made. `{category}` stands for the failure's. */
export interface Reasons {
  readonly [other: string]: string;
  readonly worked: string;
  readonly category_escalates: string;
  readonly reroute: string;
  readonly no_alternative: string;
  readonly revise: string;
  readonly revisions_spent: string;
  readonly not_retryable: string;
  readonly not_safe: string;
  readonly attempts_spent: string;
  readonly past_deadline: string;
  readonly retry: string;
}

/** Whether calling again cannot repeat a side effect. */
export function repeatIsSafe(effect: Effect | undefined, idempotent: boolean | undefined): boolean {
  if (idempotent || effect === "none") return true;
  return idempotent === undefined && effect === undefined;
}

/** The categories and budgets of a contract. */
export class Policy {
  readonly #categories: ReadonlyMap<string, Category>;
  readonly #budgets: Budgets;
  readonly #reasons: Reasons;

  constructor(categories: ReadonlyMap<string, Category>, budgets: Budgets, reasons: Reasons) {
    this.#categories = categories;
    this.#budgets = budgets;
    this.#reasons = reasons;
  }

  category(name: string): Category {
    const unknown: Category = { retryable: false, recovery: "escalate", code: null, status: 500 };
    return this.#categories.get(name) ?? unknown;
  }

  /** Whether a failure is of a kind that is retried, budgets and safety aside. */
  invitesRetry(known: RoleValues): boolean {
    const category = this.category(known.category);
    return category.recovery === "retry" && (known.retryable ?? category.retryable);
  }

  /** The longest wait of our own choosing after a number of attempts. */
  backoffMs(attempts: number): number {
    const { backoff_initial_ms, backoff_max_ms, deadline_ms } = this.#budgets;
    const doubled = backoff_initial_ms * 2 ** Math.min(attempts - 1, 53);
    return Math.min(doubled, backoff_max_ms, deadline_ms);
  }

  decide(known: RoleValues, idempotent?: boolean, guard?: Guard): Decision {
    const reasons = this.#reasons;
    if (guard) return escalate(guard.reason);
    switch (this.category(known.category).recovery) {
      case "escalate":
        return escalate(reasons.category_escalates.replace("{category}", () => known.category));
      case "reroute":
        if (!known.alternatives?.length) return escalate(reasons.no_alternative);
        return { action: "reroute", waitMs: 0, reason: reasons.reroute };
      case "revise":
        if ((known.attempts ?? 1) > this.#budgets.revisions) {
          return escalate(reasons.revisions_spent);
        }
        return { action: "revise", waitMs: 0, reason: reasons.revise };
      case "retry":
        return this.#retry(known, idempotent);
    }
  }

  #retry(known: RoleValues, idempotent: boolean | undefined): Decision {
    const reasons = this.#reasons;
    const { attempts = 1, retry_after_ms: least = 0 } = known;
    if (!this.invitesRetry(known)) return escalate(reasons.not_retryable);
    if (!repeatIsSafe(known.effect, idempotent)) {
      return escalate(reasons.not_safe);
    }
    if (attempts >= this.#budgets.attempts) return escalate(reasons.attempts_spent);
    if (least > this.#budgets.deadline_ms) {
      return escalate(reasons.past_deadline);
    }
    const waitMs = Math.max(least, this.backoffMs(attempts));
    return { action: "retry", waitMs, reason: reasons.retry };
  }
}

function escalate(reason: string): Decision {
  return { action: "escalate", waitMs: 0, reason };
}
