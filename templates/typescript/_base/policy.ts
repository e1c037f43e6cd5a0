/** The decision, as a pure function of a failure's fields and the contract's tables. */

import type { Budgets, Category, Effect, Guard, Recovery, RoleValues } from "./rows.js";

/** What to do next, how long to wait before a retry, and why. */
export interface Decision {
  readonly action: "proceed" | Recovery;
  readonly waitMs: number;
  readonly reason: string;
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

  constructor(categories: ReadonlyMap<string, Category>, budgets: Budgets) {
    this.#categories = categories;
    this.#budgets = budgets;
  }

  category(name: string): Category {
    return this.#categories.get(name) ?? { retryable: false, recovery: "escalate", code: null };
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
    if (guard) return escalate(guard.reason);
    switch (this.category(known.category).recovery) {
      case "escalate":
        return escalate(`Failures of the category ${known.category} are escalated.`);
      case "reroute":
        if (!known.alternatives?.length) return escalate("There is no alternative to take.");
        return { action: "reroute", waitMs: 0, reason: "Take one of the alternatives." };
      case "revise":
        if ((known.attempts ?? 1) > this.#budgets.revisions) {
          return escalate("The revisions are spent.");
        }
        return {
          action: "revise",
          waitMs: 0,
          reason: "Correct the input; do not send it again unchanged.",
        };
      case "retry":
        return this.#retry(known, idempotent);
    }
  }

  #retry(known: RoleValues, idempotent: boolean | undefined): Decision {
    const { attempts = 1, retry_after_ms: least = 0 } = known;
    if (!this.invitesRetry(known)) return escalate("The failure is not retryable.");
    if (!repeatIsSafe(known.effect, idempotent)) {
      return escalate("The call may have taken effect, so a repeat is not safe.");
    }
    if (attempts >= this.#budgets.attempts) return escalate("The attempts are spent.");
    if (least > this.#budgets.deadline_ms) {
      return escalate("The wait that was asked for is past the deadline.");
    }
    const waitMs = Math.max(least, this.backoffMs(attempts));
    return { action: "retry", waitMs, reason: "The fault may pass." };
  }
}

function escalate(reason: string): Decision {
  return { action: "escalate", waitMs: 0, reason };
}
