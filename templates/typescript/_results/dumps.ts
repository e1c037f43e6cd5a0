/** An envelope as the text that is sent: redacted, within the budget, routing fields first. */

import { entries, get, isObject, toJson } from "../_base/json-values.js";
import type { Role, Rule } from "../_base/rows.js";
import { lengthOf } from "../_base/text.js";
import { fitMembers } from "../_base/truncation.js";
import { redactEnvelope, sendingRule } from "../_envelope/outgoing.js";
import { amended, repair } from "../_envelope/repair.js";
import {
  type Envelope,
  FIELDS,
  byRole,
  claims,
  hasRole,
  respelled,
  wire,
} from "../_envelope/roles.js";
import { POLICY, ROLES } from "../_tables/contract.js";
import { ROUTING_ROLES } from "../_tables/decisions.js";
import { failureIn } from "./read.js";

const FIRST: Role[] = [
  ...ROUTING_ROLES,
  "message",
  "category_detail",
  "omitted",
  "alternatives",
  "details",
];
const LAST: Role[] = ["attempted_query", "partial_results"];
const MAX_NAMED_CUTS = 8;
const MAX_NAME_LENGTH = 40;
const OTHER_KEYS = "*";

/**
 * Valid JSON within the contract's `max_chars`, without secrets, and with cuts counted.
 *
 * It takes an envelope or a ToolFailure.
 */
export function dumps(envelope: unknown): string {
  return encode(fitted(redactEnvelope(asEnvelope(envelope)), POLICY.max_chars));
}

/** An envelope that is cut until its JSON is within a budget. */
export function fitted(envelope: Envelope, budget: number): Envelope {
  const [whole, rule] = [Object.fromEntries(ordered(envelope)), sendingRule(envelope)];
  let [sent, size] = [whole, lengthOf(encode(whole))];
  for (let room = budget; size > budget && room > 0; ) {
    sent = cut(whole, room, rule);
    size = lengthOf(encode(sent));
    room -= Math.max(size - budget, 16); // Saying what was cut takes room too.
  }
  return sent;
}

/** The valid envelope of something that the caller says is one. */
export function asEnvelope(value: unknown): Envelope {
  const failure = failureIn(value);
  if (failure) return failure.envelope;
  const fields = toJson(value);
  if (!isObject(fields) || claims(respelled(fields)).flag === false) {
    throw new TypeError("this is not a failure, so it has no envelope");
  }
  return repair(fields).envelope;
}

function ordered(envelope: Envelope): [string, unknown][] {
  function place(name: string): number {
    const index = FIRST.findIndex((role) => ROLES[role] === name);
    return index >= 0 ? index : FIRST.length + Number(hasRole(name, LAST));
  }
  return entries(envelope).sort(([a], [b]) => place(a) - place(b));
}

/** Written member by member, since an object would put keys that look like numbers first. */
export function encode(envelope: Envelope, before: [string, unknown][] = []): string {
  const members = [...before, ...ordered(envelope)];
  return `{${members.map((pair) => pair.map((x) => JSON.stringify(x)).join(":")).join(",")}}`;
}

function cut(whole: Envelope, room: number, rule: Rule): Envelope {
  const rest = entries(whole).filter(([name]) => name !== ROLES.omitted);
  const [kept, cuts] = fitMembers(Object.fromEntries(rest), room, rule);
  const counts = [...Object.entries(byRole(whole).omitted ?? {}), ...cuts];
  counts.sort(([a], [b]) => Number(FIELDS.has(b)) - Number(FIELDS.has(a)) || compare(a, b));
  const omitted = new Map<string, number>();
  for (const [key, count] of counts) {
    const crowded = omitted.size >= MAX_NAMED_CUTS || lengthOf(key) > MAX_NAME_LENGTH;
    const name = crowded && !FIELDS.has(key) && !omitted.has(key) ? OTHER_KEYS : key;
    omitted.set(name, (omitted.get(name) ?? 0) + count);
  }
  if (ROLES.omitted !== undefined) {
    return { ...kept, ...wire({ omitted: Object.fromEntries(omitted) }) };
  }
  const notice = [...omitted].map((pair) => pair.join(" ")).join(", ");
  return amended(kept, { message: `${get(kept, ROLES.message) ?? ""} [cut to fit: ${notice}]` });
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
