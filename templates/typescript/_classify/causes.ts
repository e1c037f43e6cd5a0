/** Classifies a thrown value, through its causes and aggregates. */

import { className, isArray, isError, property } from "../_base/json-values.js";
import { withUnknownEffect } from "../_envelope/effects.js";
import { guardFor } from "../_envelope/guards.js";
import { caution, policy } from "../_envelope/policy.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { amended, repair } from "../_envelope/repair.js";
import { type Envelope, byRole, typed } from "../_envelope/roles.js";
import { idempotence } from "../_envelope/tools.js";
import { NAME } from "../_tables/contract.js";
import { CANCELLATIONS } from "../_tables/failures.js";
import type { _AnyEnvelope } from "../_tables/types.js";
import { type Diagnosis, envelopeOf } from "./diagnosis.js";
import { diagnose, guessByName, namesOf, textOf } from "./libraries.js";
import { type Clue, bestFit, compare } from "./matches.js";

interface Link {
  readonly error: unknown;
  readonly diagnosis?: Diagnosis;
}

/** Stands for a cancellation that nobody who is listening asked for. */
export const CANCELLED: Diagnosis = {
  kind: "other",
  message: "The call was cancelled.",
  detail: "cancelled",
  effect: "unknown",
};

const MAX_CAUSES = 50;
const CAUSE_NAMES = ["detail", "original", "originalError", "innerError", "driverError"];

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
  if (attachedEnvelope(error)) return false;
  if (membersOf(error).some((member) => passesThrough(member, seen))) return true;
  const reasons = [property(error, "cause"), property(error, "config", "signal", "reason")];
  const timedOut = reasons.flatMap(namesOf).includes("TimeoutError");
  return !timedOut && namesOf(error).some((name) => CANCELLATIONS.includes(name));
}

/**
 * As `classify`, for any error.
 *
 * `stated` overrules what the spec says of idempotence. `quiet` is for a caller that logs the
 * error itself.
 */
export function describe(
  error: unknown,
  tool: string | undefined,
  stated?: boolean,
  { quiet = false } = {},
): Envelope {
  const own = attachedEnvelope(error);
  if (own) return repair(own).envelope;
  const idempotent = idempotence(tool, { stated });
  const withheld: unknown[] = [];
  const envelope = throughCauses(error, tool, idempotent, new Set(), withheld);
  for (const each of quiet ? [] : withheld) {
    console.error(`${NAME}: %s in %s:`, className(each), tool ?? "a tool", each);
  }
  if (!idempotent) return withUnknownEffect(envelope, idempotent);
  // An `effect: none` was said of one step only.
  return byRole(envelope).effect === "none" ? amended(envelope, { effect: undefined }) : envelope;
}

/** The envelope. Each error whose text it leaves out is added to `withheld`. */
function throughCauses(
  error: unknown,
  tool: string | undefined,
  idempotent: boolean | undefined,
  seen: Set<unknown>,
  withheld: unknown[],
): Envelope {
  const chain = chainOf(error, seen);
  const [diagnosis, fit] = [bestDiagnosis(chain), bestFit(chain.flatMap(cluesOf), tool)];
  const name = className(error);
  const message = `The tool failed with an unexpected ${name}. See its log.`;
  const unknown: Diagnosis = { kind: "other", message, detail: name };
  if (fit) withheld.push(error);
  if (fit || diagnosis) return envelopeOf(diagnosis ?? unknown, fit, idempotent);
  const last = chain.at(-1)?.error;
  const own = attachedEnvelope(last);
  if (own) return repair(own).envelope;
  const members = membersOf(last).flatMap((member) =>
    seen.has(member) ? [] : [throughCauses(member, tool, idempotent, seen, withheld)],
  );
  if (members.length > 0) return gravest(members, tool);
  withheld.push(error);
  const guess = chain.map((link) => guessByName(link.error)).find(Boolean);
  return envelopeOf(guess ?? unknown, undefined, idempotent);
}

/** The outermost diagnosis, unless it speaks only of a connection and a cause knows why. */
function bestDiagnosis(chain: Link[]): Diagnosis | undefined {
  const diagnoses = chain.flatMap((link) => link.diagnosis ?? []);
  const [outermost] = diagnoses;
  if (outermost && ["transient", "other"].includes(outermost.kind) && !outermost.clues) {
    return diagnoses.filter((each) => each.decisive).at(-1) ?? outermost;
  }
  return outermost;
}

function cluesOf({ error, diagnosis }: Link): Clue[] {
  // A failure's text is its envelope, which no pattern is meant for.
  const text = attachedEnvelope(error) ? "" : textOf(error);
  const classes = namesOf(error).map((value): Clue => ({ kind: "exception", value, text }));
  return [...(diagnosis?.clues ?? []), ...classes, { kind: "text", value: "", text }];
}

/** An error and its causes, outermost first, each with what is known of it. */
function chainOf(outermost: unknown, seen: Set<unknown>): Link[] {
  const chain: Link[] = [];
  for (let error = outermost; error && !seen.has(error) && chain.length < MAX_CAUSES;) {
    seen.add(error);
    if (attachedEnvelope(error) || membersOf(error).length > 0) return [...chain, { error }];
    const diagnosis = diagnose(error);
    chain.push(diagnosis ? { error, diagnosis } : { error });
    error = causeOf(error);
  }
  return chain;
}

/** Libraries that predate `cause` have other names for it, and axios has it in a signal. */
function causeOf(error: unknown): unknown {
  const held = CAUSE_NAMES.map((name) => property(error, name)).find(isError);
  return property(error, "cause") ?? held ?? property(error, "config", "signal", "reason");
}

function membersOf(error: unknown): unknown[] {
  const members = namesOf(error).includes("AggregateError") && property(error, "errors");
  return isArray(members) ? members : [];
}

/** The failure of a group that allows least, so that a group is retried only if all may be. */
function gravest(envelopes: Envelope[], tool: string | undefined): Envelope {
  function gravity(envelope: Envelope): number[] {
    const [failure, known] = [{ envelope, setAside: {} }, byRole(envelope)];
    return [
      Number(guardFor(failure, tool) !== undefined),
      Number(!policy.invitesRetry(known)),
      caution(known.category),
      known.retry_after_ms ?? 0,
    ];
  }

  const worst = envelopes.reduce((best, next) =>
    compare(gravity(next), gravity(best)) > 0 ? next : best,
  );
  const others = envelopes.filter((each) => each !== worst).map((each) => byRole(each).message);
  if (others.length === 0) return worst;
  const rest = [...new Set(others)].join("; ");
  return amended(worst, { message: `${byRole(worst).message} (${others.length} more: ${rest})` });
}
