/** Makes a valid envelope of anything near one. */

import { check, fits } from "../_base/checks.js";
import {
  type JsonObject,
  asText,
  entries,
  get,
  isObject,
  isTelling,
  toJson,
  toJsonObject,
} from "../_base/json-values.js";
import type { Role, Rule } from "../_base/rows.js";
import { clip, lengthOf, loose } from "../_base/text.js";
import { CATEGORIES, ENVELOPE, FALLBACK, ROLES } from "../_tables/contract.js";
import { ROUTING_ROLES } from "../_tables/decisions.js";
import { caution, policy } from "./policy.js";
import {
  type Envelope,
  FIELDS,
  ROLE_OF,
  type RoleClaims,
  UNREADABLE,
  byRole,
  hasRole,
  respelled,
  wire,
} from "./roles.js";
import { entryOf, ruleFor } from "./validate.js";

/** A valid envelope, and what had to be taken out of it, by key. */
export interface Failure {
  readonly envelope: Envelope;
  readonly setAside: JsonObject;
  /** Whether it was found in text that nothing flagged, which may only quote a failure. */
  readonly inText?: boolean;
}

type Members = Map<string, unknown>;

const NO_MESSAGE = "The call failed without saying why.";

/** A valid copy of an envelope with fields changed. Undefined takes one out. */
export function amended(envelope: Envelope, changes: RoleClaims): Envelope {
  const gone = Object.entries(changes).flatMap(([role, value]) =>
    value === undefined || value === null ? [role as Role] : [],
  );
  const kept = entries(envelope).filter(([key]) => !hasRole(key, gone));
  return repair({ ...Object.fromEntries(kept), ...wire(changes) }).envelope;
}

/** An envelope that nobody will retry. Where no field can say so, the category does. */
export function withoutRetry(envelope: Envelope): Envelope {
  if (ROLES.retryable !== undefined) return { ...envelope, ...wire({ retryable: false }) };
  return policy.invitesRetry(byRole(envelope)) ? asFallback(envelope) : envelope;
}

/** The same failure in the fallback category, with its own named in the detail. */
export function asFallback(envelope: Envelope): Envelope {
  const known = byRole(envelope);
  const detail = known.category_detail ?? known.code ?? known.category;
  return amended(envelope, { category: FALLBACK, category_detail: detail, code: undefined });
}

/** A valid envelope that keeps all it can. Doubt about how to route it rules out a retry. */
export function repair(given: JsonObject): Failure {
  const payload: Members = new Map(entries(toJsonObject(respelled(given))));
  const aside: Members = new Map();
  for (const [name, rule] of FIELDS) {
    if (payload.get(name) === null && !fits(null, rule)) payload.delete(name);
  }
  let understood = settleCategory(payload, aside);
  for (const [name, value] of [...payload]) {
    const rule = FIELDS.get(name);
    if (rule && !fits(value, rule)) mend(payload, name, rule, aside);
  }
  settleCode(payload, aside);
  if (ROLES.effect !== undefined && aside.has(ROLES.effect)) payload.set(ROLES.effect, "unknown");
  for (const name of ENVELOPE.required ?? []) {
    if (payload.has(name)) continue;
    understood &&= name !== ROLES.retryable;
    payload.set(name, filler(name, payload));
  }
  if (ENVELOPE.additionalProperties === false) {
    for (const key of [...payload.keys()]) if (!FIELDS.has(key)) putAside(payload, key, aside);
  } else if (aside.size > 0 && !FIELDS.has(UNREADABLE)) {
    const earlier = payload.get(UNREADABLE);
    payload.set(UNREADABLE, { ...(isObject(earlier) && earlier), ...Object.fromEntries(aside) });
  }
  const envelope = Object.fromEntries(payload);
  const doubted = !understood || [...aside.keys()].some((name) => hasRole(name, ROUTING_ROLES));
  return {
    envelope: doubted ? withoutRetry(envelope) : envelope,
    setAside: Object.fromEntries(aside),
  };
}

function putAside(payload: Members, name: string, aside: Members): void {
  aside.set(name, payload.get(name));
  payload.delete(name);
}

function valueOf(payload: Members, role: Role): unknown {
  const name = ROLES[role];
  return name === undefined ? undefined : payload.get(name);
}

/** Gives a payload a known category. Says whether it named any, itself or by its code. */
function settleCategory(payload: Members, aside: Members): boolean {
  const name = ROLES.category;
  const claimed = payload.get(name);
  const implied = entryOf(valueOf(payload, "code"))?.category;
  if (typeof claimed !== "string") {
    if (claimed !== undefined) aside.set(name, claimed);
    payload.set(name, implied ?? FALLBACK);
    return implied !== undefined;
  }
  if (!CATEGORIES.has(claimed)) {
    const detail = valueOf(payload, "category_detail");
    const named = isTelling(detail) ? `${claimed}: ${asText(detail)}` : claimed;
    payload.set(name, FALLBACK);
    if (ROLES.category_detail === undefined) aside.set(name, claimed);
    else payload.set(ROLES.category_detail, named);
    return !["", ...CATEGORIES.keys()].map(loose).includes(loose(claimed.trim()));
  }
  if (implied !== undefined && implied !== claimed && caution(implied) >= caution(claimed)) {
    aside.set(name, claimed);
    payload.set(name, implied);
  }
  return true;
}

/** Keeps a known code only with its category and details, and supplies a required one. */
function settleCode(payload: Members, aside: Members): void {
  const { code: name, details = "" } = ROLES;
  if (name === undefined) return;
  const category = String(payload.get(ROLES.category));
  const entry = entryOf(payload.get(name));
  if (entry && (entry.category !== category || !detailsFit(payload, aside))) {
    putAside(payload, name, aside);
  }
  const { code } = policy.category(category);
  if (payload.has(name) || code === null) return;
  payload.set(name, code);
  if (detailsFit(payload, aside)) return;
  if (payload.has(details)) aside.set(details, payload.get(details));
  const { required = [], properties } = entryOf(code)?.details ?? {};
  const standIns = required.map((key) => [key, toJson(get(properties, key)?.placeholder)]);
  payload.set(details, Object.fromEntries(standIns));
}

/** Whether the details suit the code, once any faulty optional ones are set aside. */
function detailsFit(payload: Members, aside: Members): boolean {
  const [code, name] = [valueOf(payload, "code"), ROLES.details];
  const rule = get(ruleFor(code).properties, name);
  if (name === undefined || !rule || !entryOf(code)?.details) return true;
  const details = (payload.get(name) ?? {}) as JsonObject;
  const faulty = new Set(check(details, rule).map((problem) => problem.path[0]));
  const sound = Object.fromEntries(entries(details).filter(([key]) => !faulty.has(key)));
  if (!fits(sound, rule)) return false;
  const lost = entries(details).filter(([key, value]) => faulty.has(key) && value !== null);
  if (faulty.size > 0) payload.set(name, sound);
  if (lost.length > 0) aside.set(name, Object.fromEntries(lost));
  return true;
}

/** Replaces an invalid value with one that says the same, or else sets it aside. */
function mend(payload: Members, name: string, rule: Rule, aside: Members): void {
  const other = otherForms(name, payload.get(name), rule).find((each) => fits(each, rule));
  if (other === undefined) putAside(payload, name, aside);
  else payload.set(name, other);
}

function otherForms(name: string, value: unknown, rule: Rule): unknown[] {
  switch (ROLE_OF.get(name)) {
    case "message":
      return [sized(asText(value) || NO_MESSAGE, rule)];
    case "category_detail":
      return [sized(asText(value), rule)];
    case "attempted_query":
      return [sized(asText(value), rule), [value], { value }, asText(value)];
    case "partial_results":
      return [[value], { value }, asText(value)];
    case "alternatives":
      return [[value]];
    case "retry_after_ms":
    case "retry_after_s":
      return typeof value === "number" ? [Math.ceil(value) || 0] : [];
    case "code":
      return Number.isInteger(value) ? [String(value)] : [];
    default:
      return [];
  }
}

function sized(text: string, { minLength = 0, maxLength = Infinity }: Rule): string {
  const short = clip(text, maxLength);
  return short + " ".repeat(Math.max(minLength - lengthOf(short), 0));
}

/** The HTTP status that the spec gives a failure's code, or else its category. */
export function specStatus(envelope: Envelope): number {
  const { code, category } = byRole(envelope);
  return (entryOf(code) ?? policy.category(category)).status;
}

/** A value for a required field that was not given. */
function filler(name: string, payload: Map<string, unknown>): unknown {
  const rule = FIELDS.get(name) ?? {};
  // A problem document's `status` must be the one that it is sent with.
  if (name === "status" && !ROLE_OF.has(name)) {
    const status = specStatus(Object.fromEntries(payload));
    if (fits(status, rule)) return status;
  }
  const text = sized(NO_MESSAGE, rule);
  return name === ROLES.message && fits(text, rule) ? text : toJson(rule.placeholder);
}
