/** Tells a failure from data by its marks, without consuming a value or reading all of it. */

import { type JsonObject, asText, has, isArray, toJson } from "../_base/json-values.js";
import { loose } from "../_base/text.js";
import { CATEGORIES, ENVELOPE, POLICY, ROLES, SUCCESS } from "../_tables/contract.js";
import { FIELDS, claims } from "./roles.js";
import { entryOf, validate } from "./validate.js";

const REQUIRED = (ENVELOPE.required ?? []).filter((name) => name !== ROLES.flag);
const SUCCESS_KEYS = Object.keys(SUCCESS.properties ?? {});
const FAILURE_KEYS = new Set(
  [...FIELDS.keys(), ...SUCCESS_KEYS, "isError", "error", "message", "content"].map(loose),
);
const MAX_KEYS = FIELDS.size + 32;
const END_LENGTH = 400;
const FLAGS = ["isError", ROLES.flag ?? "isError"];
const TRUE_NAMES = ROLES.empty === undefined ? FLAGS : [...FLAGS, ROLES.empty];
const MARKS_IN_TEXT = [
  String.raw`"(?:${anyOf(...TRUE_NAMES)})\\*"\s*:\s*true`,
  String.raw`"(?:${anyOf(ROLES.category)})\\*"\s*:\s*\\*"(?:${anyOf(...CATEGORIES.keys())})\\*"`,
  String.raw`"(?:status\\*"\s*:\s*\\*"error|error\\*"\s*:\s*\\*[{"])`,
];
const MARK_IN_TEXT = new RegExp(MARKS_IN_TEXT.join("|"));
const OTHER_FIELDS = [...FIELDS.keys()].filter((name) => name !== ROLES.flag);
const STARTS_WITH_FIELD = new RegExp(String.raw`^\s*\{\s*"(?:${anyOf(...OTHER_FIELDS)})"`);

/** A pattern for names in JSON text that has lost its case and separators. */
function anyOf(...names: string[]): string {
  const written = names.map((name) => JSON.stringify(loose(name)).slice(1, -1));
  return written.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
}

/**
 * The members of an object or a Map, if they may be those of a failure or a wrapper.
 *
 * No getter is called and nothing is iterated, since either may consume a stream or fetch a page.
 */
export function fieldsOf(value: unknown): JsonObject | undefined {
  if (typeof value !== "object" || !value || isArray(value) || ArrayBuffer.isView(value)) {
    return undefined;
  }
  const size = value instanceof Map ? value.size : Object.keys(value).length;
  if (size > MAX_KEYS && !hasMark(value) && !hasMark(stored(value, "error"))) return undefined;
  const keys: unknown[] = value instanceof Map ? [...value.keys()] : Object.keys(value);
  const members = keys.map((key) => [asText(toJson(key)), stored(value, key)]);
  const given = members.filter(([, item]) => item !== undefined);
  return given.length > 0 ? (Object.fromEntries(given) as JsonObject) : undefined;
}

/** A member's value, without calling a getter. */
export function stored(value: object, key: unknown): unknown {
  if (value instanceof Map) return value.get(key);
  return typeof key === "string" ? Object.getOwnPropertyDescriptor(value, key)?.value : undefined;
}

/** Whether a large object is worth reading whole. */
function hasMark(value: unknown): boolean {
  if (typeof value !== "object" || !value) return false;
  const category = stored(value, ROLES.category);
  const isKnown = typeof category === "string" && CATEGORIES.has(category);
  return isKnown || hasExactFlag(value);
}

/** Whether text is long, and shows no mark of a failure near either end. */
export function isLongData(text: string | Uint8Array): boolean {
  if (text.length <= 2 * END_LENGTH) return false;
  const ends = loose([text.slice(0, END_LENGTH), text.slice(-END_LENGTH)].map(toJson).join(""));
  // A writer that sorts its keys may have put the marks in the middle.
  const mayBeSorted = text.length <= POLICY.max_chars && STARTS_WITH_FIELD.test(ends);
  return !(mayBeSorted || MARK_IN_TEXT.test(ends));
}

/** Whether an object has the contract's flag or MCP's, spelled and set as a failure has it. */
export function hasExactFlag(object: object): boolean {
  return FLAGS.some((name) => stored(object, name) === true);
}

/** Whether a flag is true, or is that word. */
export function saysTrue(flag: unknown): boolean {
  return flag === true || flag === "true" || flag === "True";
}

/**
 * Whether an object says that it is a failure. `keys` is the same without case or separators.
 *
 * A flag in another spelling counts only among a failure's own keys. A log's row has others.
 */
export function isFlagged(object: JsonObject, keys: Map<string, unknown>): boolean {
  if (hasExactFlag(object)) return true;
  const loosely = FLAGS.some((name) => saysTrue(keys.get(loose(name))));
  return loosely && [...keys.keys()].every((key) => FAILURE_KEYS.has(key));
}

/** Whether a respelled object is an envelope, and not data that shares a key with one. */
export function isEnvelope(payload: JsonObject, flagged: boolean): boolean {
  const known = claims(payload);
  const { category = null, flag = null } = known;
  const inCatalog = entryOf(known.code) !== undefined;
  if (category === null && !inCatalog) return false;
  if (flagged) return true;
  if (denies(flag)) return false;
  const isKnown = typeof category === "string" && CATEGORIES.has(category);
  const onlyFields = Object.keys(payload).every((key) => FIELDS.has(key));
  if (isKnown || inCatalog) {
    const saysMore = "message" in known || "retryable" in known;
    const isWhole = saysMore && REQUIRED.every((name) => has(payload, name));
    return isWhole || (isKnown && saysMore && onlyFields) || validate(payload).length === 0;
  }
  // A category that a newer contract has added.
  return "message" in known && ("retryable" in known || (ROLES.flag === undefined && onlyFields));
}

function denies(flag: unknown): boolean {
  if (typeof flag === "string") return ["false", "no", "n", "0", ""].includes(flag.toLowerCase());
  return flag !== null && flag !== true && (typeof flag !== "number" || flag === 0);
}
