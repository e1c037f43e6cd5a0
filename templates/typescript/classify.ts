/** Classifies a thrown value, through its causes and aggregates. */

import { NAME } from "./contract.js";
import { amended, repair } from "./envelope.js";
import { namesOf, signOf } from "./exceptions.js";
import { type JsonObject, className, isArray, isObject, property } from "./json.js";
import { caution, guardOf, idempotence, invitesRetry } from "./policy.js";
import { type Envelope, facts, typed } from "./roles.js";
import { type Key, type Sign, envelopeOf, matched } from "./signs.js";
import type { _AnyEnvelope } from "./types.js";

/** Marks a ToolFailure, in this copy of the package and any other. */
export const FAILURE = Symbol.for("errcontract.ToolFailure");
/** Stands for a cancellation that nobody who is listening asked for. */
export const CANCELLED: Sign = {
  verdict: "other",
  message: "The call was cancelled.",
  detail: "cancelled",
  effect: "unknown",
};

const MAX_CAUSES = 50;
const CANCELLATIONS = ["AbortError", "CanceledError", "APIUserAbortError"];

/**
 * The envelope for something that was thrown. A cancellation is thrown again instead.
 *
 * The effect is unknown unless the `tool` is idempotent, as an earlier step may have written.
 * An error that is not recognised is logged, and its text is kept out of the envelope.
 */
export function classify(
  error: unknown,
  options: { tool?: string | undefined } = {},
): _AnyEnvelope {
  if (passesThrough(error)) throw error;
  return typed(describe(error, options.tool));
}

/** Whether an error is a request to stop, not a failure. An abort for lack of time is a failure. */
export function passesThrough(error: unknown, seen = new Set<unknown>()): boolean {
  if (seen.has(error)) return false;
  seen.add(error);
  if (carried(error)) return false;
  if (membersOf(error).some((member) => passesThrough(member, seen))) return true;
  const reasons = [property(error, "cause"), property(error, "config", "signal", "reason")];
  const timedOut = reasons.flatMap(namesOf).includes("TimeoutError");
  return !timedOut && namesOf(error).some((name) => CANCELLATIONS.includes(name));
}

/** The envelope of a ToolFailure. */
export function carried(error: unknown): JsonObject | undefined {
  const isFailure = typeof error === "object" && error !== null && FAILURE in error;
  const envelope = isFailure ? property(error, "envelope") : undefined;
  return isObject(envelope) ? envelope : undefined;
}

/** As `classify`, for any error. `idempotent` overrules the spec. */
export function describe(
  error: unknown,
  tool: string | undefined,
  idempotent = idempotence(tool),
): Envelope {
  const own = carried(error);
  if (own) return repair(own).envelope;
  const envelope = throughCauses(error, tool, new Set());
  if (!idempotent) return amended(envelope, { effect: "unknown" });
  return facts(envelope).effect === "none" ? amended(envelope, { effect: undefined }) : envelope;
}

function throughCauses(error: unknown, tool: string | undefined, seen: Set<unknown>): Envelope {
  const chain = chainOf(error, seen);
  const signs = chain.flatMap((link) => link.sign ?? []);
  let [sign] = signs;
  if (sign && ["transient", "other"].includes(sign.verdict) && !sign.keys) {
    sign = signs.filter((each) => each.decisive).at(-1) ?? sign;
  }
  const keys = chain.flatMap((link) => [
    ...(link.sign?.keys ?? []),
    ...namesOf(link.error).map((each): Key => ["exception", each]),
  ]);
  const name = className(error);
  const message = `The tool failed with an unexpected ${name}. See its log.`;
  const unknown = { verdict: "other", message, detail: name };
  const code = matched(keys, tool);
  if (sign || code !== undefined) return envelopeOf(sign ?? unknown, code);
  const last = chain.at(-1)?.error;
  const own = carried(last);
  if (own) return repair(own).envelope;
  const members = membersOf(last).flatMap((member) =>
    seen.has(member) ? [] : [throughCauses(member, tool, seen)],
  );
  if (members.length > 0) return gravest(members, tool);
  console.error(`${NAME}: unexpected %s in %s:`, name, tool ?? "a tool", error);
  return envelopeOf(unknown);
}

/** An error and its causes, outermost first, each with what is known of it. */
function chainOf(outermost: unknown, seen: Set<unknown>): { error: unknown; sign?: Sign }[] {
  const chain = [];
  for (let error = outermost; error && !seen.has(error) && chain.length < MAX_CAUSES;) {
    seen.add(error);
    if (carried(error) || membersOf(error).length > 0) return [...chain, { error }];
    const sign = signOf(error);
    chain.push(sign ? { error, sign } : { error });
    error = property(error, "cause") ?? property(error, "config", "signal", "reason");
  }
  return chain;
}

function membersOf(error: unknown): unknown[] {
  const members = namesOf(error).includes("AggregateError") && property(error, "errors");
  return isArray(members) ? members : [];
}

/** The failure of a group that allows least, so that a group is retried only if all may be. */
function gravest(envelopes: Envelope[], tool: string | undefined): Envelope {
  function gravity(envelope: Envelope): number[] {
    const [failure, known] = [{ envelope, setAside: {} }, facts(envelope)];
    return [
      Number(guardOf(failure, tool) !== undefined),
      Number(!invitesRetry(known)),
      caution(known.category),
      known.retry_after_ms ?? 0,
    ];
  }

  const worst = envelopes.reduce((best, next) => {
    const [a, b] = [gravity(best), gravity(next)];
    const difference = b.map((part, index) => part - (a[index] ?? 0)).find(Boolean) ?? 0;
    return difference > 0 ? next : best;
  });
  const others = envelopes.filter((each) => each !== worst).map((each) => facts(each).message);
  if (others.length === 0) return worst;
  const rest = [...new Set(others)].join("; ");
  return amended(worst, { message: `${facts(worst).message} (${others.length} more: ${rest})` });
}
