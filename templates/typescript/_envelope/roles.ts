/** An envelope's fields by role, whatever they are called on the wire. */

import { type JsonObject, entries, get, has } from "../_base/json-values.js";
import type { Role, RoleValues, Rule } from "../_base/rows.js";
import { loose } from "../_base/text.js";
import { ENVELOPE, ROLES } from "../_tables/contract.js";
import type { _AnyEnvelope } from "../_tables/types.js";

/** A valid envelope, under wire names that this source cannot know. */
export type Envelope = JsonObject;
export type RoleClaims = { [role in Role]?: unknown };

export const FIELDS: ReadonlyMap<string, Rule> = new Map(Object.entries(ENVELOPE.properties ?? {}));
export const ROLE_OF: ReadonlyMap<string, Role> = new Map(
  Object.entries(ROLES).flatMap(([role, name]) => (role === "empty" ? [] : [[name, role as Role]])),
);
/** The key under which values that broke the contract are kept. */
export const UNREADABLE = "unreadable";

const SPELLINGS = new Map([...FIELDS.keys()].map((name) => [loose(name), name]));

/** What any payload has under the fields with a role. */
export function claims(payload: JsonObject): RoleClaims {
  const given = [...ROLE_OF].filter(([name]) => has(payload, name));
  return Object.fromEntries(given.map(([name, role]) => [role, get(payload, name)]));
}

export function byRole(envelope: Envelope): RoleValues {
  return claims(envelope) as RoleValues;
}

/** Values under their wire names, without the absent ones or the roles that this contract lacks. */
export function wire(values: RoleClaims): JsonObject {
  const given = entries(values).filter(([role, value]) => role in ROLES && value !== null);
  return Object.fromEntries(given.map(([role, value]) => [ROLES[role as Role], value]));
}

/** Whether the field with a wire name has one of some roles. */
export function hasRole(name: string, roles: readonly Role[]): boolean {
  const role = ROLE_OF.get(name);
  return role !== undefined && roles.includes(role);
}

/** A payload with other spellings of the envelope's keys, such as snake_case, put right. */
export function respelled(payload: JsonObject): JsonObject {
  const result = new Map<string, unknown>();
  for (const [key, value] of entries(payload)) {
    const name = FIELDS.has(key) ? key : (SPELLINGS.get(loose(key)) ?? key);
    result.set(has(payload, name) || result.has(name) ? key : name, value);
  }
  return Object.fromEntries(result);
}

/** A valid envelope, with the type that the spec gives it. */
export function typed(envelope: Envelope): _AnyEnvelope {
  return envelope as never;
}
