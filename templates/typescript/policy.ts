/** The decision on a failure, as a pure function of its facts and the contract's tables. */

import { CATEGORIES, GUARDS, IDEMPOTENT, POLICY } from "./contract.js";
import { type JsonObject, get, isObject } from "./json.js";
import { type Envelope, UNREADABLE, claims, facts } from "./roles.js";
import type { Category, Effect, Facts, Guard, Recovery } from "./tables.js";
import { before, loose } from "./text.js";
import { entryOf } from "./validate.js";

/** What to do next, how long to wait before a retry, and why. */
export interface Decision {
  readonly action: "proceed" | Recovery;
  readonly waitMs: number;
  readonly reason: string;
}

/** A valid envelope, and what had to be taken out of it, by key. */
export interface Failure {
  readonly envelope: Envelope;
  readonly setAside: JsonObject;
}

export function categoryOf(name: string): Category {
  return CATEGORIES.get(name) ?? { retryable: false, recovery: "escalate", code: null };
}

/** The higher, the less that a category lets a caller do on its own. */
export function caution(category: string): number {
  return ["retry", "revise", "reroute", "escalate"].indexOf(categoryOf(category).recovery);
}

/** What the spec says of a tool, if it says anything. */
export function idempotence(tool: string | undefined): boolean | undefined {
  return IDEMPOTENT.get(tool ?? "") ?? undefined;
}

/** Whether calling again cannot repeat a side effect. */
export function repeatIsSafe(effect: Effect | undefined, idempotent: boolean | undefined): boolean {
  if (idempotent || effect === "none") return true;
  return idempotent === undefined && effect === undefined;
}

/** Whether a failure is of a kind that is retried, budgets and safety aside. */
export function invitesRetry(known: Facts): boolean {
  const category = categoryOf(known.category);
  return category.recovery === "retry" && (known.retryable ?? category.retryable);
}

/** The longest wait of our own choosing after a number of attempts. */
export function backoffMs(attempts: number): number {
  const doubled = POLICY.backoff_initial_ms * 2 ** Math.min(attempts - 1, 53);
  return Math.min(doubled, POLICY.backoff_max_ms, POLICY.deadline_ms);
}

/** The guard that a failure trips, by any category or code that it claimed or implies. */
export function guardOf({ envelope, setAside }: Failure, tool?: string): Guard | undefined {
  if (GUARDS.length === 0) return undefined;
  const claimed = [envelope, setAside, get(envelope, UNREADABLE)].filter(isObject).map(claims);
  const codes = claimed.map((each) => each.code);
  const categories = [
    ...claimed.map((each) => each.category),
    ...codes.map((code) => entryOf(code)?.category),
  ];
  // A category in other capitals reads as unknown, and its name moves to the detail.
  const detail = before(facts(envelope).category_detail ?? "", ":");
  const misspelt = [...categories, detail].flatMap((name) =>
    typeof name === "string" && !CATEGORIES.has(name) ? [loose(name.trim())] : [],
  );
  categories.push(...[...CATEGORIES.keys()].filter((name) => misspelt.includes(loose(name))));
  return GUARDS.find(
    (guard) =>
      (guard.tool === null || guard.tool === tool) &&
      (guard.category === null || categories.includes(guard.category)) &&
      (guard.code === null || codes.includes(guard.code)),
  );
}

/** The decision on a failure of a tool, by what the spec says of that tool. */
export function decideFor(failure: Failure, tool: string | undefined): Decision {
  return decideOn(facts(failure.envelope), idempotence(tool), guardOf(failure, tool));
}

export function decideOn(known: Facts, idempotent?: boolean, guard?: Guard): Decision {
  if (guard) return escalate(guard.reason);
  switch (categoryOf(known.category).recovery) {
    case "escalate":
      return escalate(`Failures of the category ${known.category} are escalated.`);
    case "reroute":
      if (!known.alternatives?.length) return escalate("There is no alternative to take.");
      return { action: "reroute", waitMs: 0, reason: "Take one of the alternatives." };
    case "revise":
      if ((known.attempts ?? 1) > POLICY.revisions) return escalate("The revisions are spent.");
      return {
        action: "revise",
        waitMs: 0,
        reason: "Correct the input; do not send it again unchanged.",
      };
    case "retry":
      return retry(known, idempotent);
  }
}

function retry(known: Facts, idempotent: boolean | undefined): Decision {
  const { attempts = 1, retry_after_ms: least = 0 } = known;
  if (!invitesRetry(known)) return escalate("The failure is not retryable.");
  if (!repeatIsSafe(known.effect, idempotent)) {
    return escalate("The call may have taken effect, so a repeat is not safe.");
  }
  if (attempts >= POLICY.attempts) return escalate("The attempts are spent.");
  if (least > POLICY.deadline_ms) {
    return escalate("The wait that was asked for is past the deadline.");
  }
  const waitMs = Math.max(least, backoffMs(attempts));
  return { action: "retry", waitMs, reason: "The fault may pass." };
}

function escalate(reason: string): Decision {
  return { action: "escalate", waitMs: 0, reason };
}
