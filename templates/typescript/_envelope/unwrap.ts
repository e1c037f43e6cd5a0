/** Finds the failure, or the data, inside whatever a transport or an SDK has wrapped around it. */

import {
  type JsonObject,
  asText,
  entries,
  get,
  has,
  isArray,
  isObject,
  isTelling,
  toJson,
} from "../_base/json-values.js";
import { leadingMembers, parse } from "../_base/parse.js";
import { loose } from "../_base/text.js";
import { CATEGORIES, ROLES } from "../_tables/contract.js";
import { type RoleClaims, claims, respelled, wire } from "./roles.js";
import { entryOf, validate } from "./validate.js";

/** A failure, as its fields, or else the data. */
export interface Found {
  readonly failure?: JsonObject;
  readonly data?: unknown;
  /** Whether the failure came as an envelope, not as prose or in another shape. */
  readonly structured?: boolean;
  /** Whether the envelope's text broke off, so that later fields are lost. */
  readonly cut?: boolean;
}

const MAX_LAYERS = 12;
const SDK_PREFIX = /^Error (?:executing|calling) tool [^\n{]{1,200}: /u;
const SOLE_WRAPPERS = ["toolresult", "functionresponse"];
const BLOCK_KINDS = ["text", "image", "audio", "resource", "resource_link"];
const RESULT_KEYS = [
  ...["content", "structuredcontent", "iserror", "meta"],
  ...["resulttype", "data", "status", "tooluseid"],
];

/** What a result holds. Within a wrapper that is `flagged` as an error, it is never data. */
export function unwrap(value: unknown, flagged = false, layer = 0): Found {
  if (layer > MAX_LAYERS) return plain(value, flagged);
  if (value instanceof Uint8Array) return inText(new TextDecoder().decode(value), flagged, layer);
  if (typeof value === "string") return inText(value, flagged, layer);
  if (isArray(value)) {
    const areBlocks = value.length > 0 && value.every(isBlock);
    return areBlocks ? first(value, flagged, layer) : plain(value, flagged);
  }
  const object = asObject(value);
  return object ? inObject(object, flagged, layer) : plain(value, flagged);
}

function plain(value: unknown, flagged: boolean): Found {
  if (!flagged) return { data: value };
  const message = isTelling(value) ? asText(toJson(value)) : undefined;
  return { failure: wire({ flag: true, message }) };
}

/** An object, a Map's entries, or the fields of an SDK's object. Their values are not converted. */
function asObject(value: unknown): JsonObject | undefined {
  if (isObject(value)) return value;
  if (value instanceof Map) {
    return Object.fromEntries([...value].map(([key, item]) => [asText(toJson(key)), item]));
  }
  if (typeof value !== "object" || !value || isArray(value) || ArrayBuffer.isView(value)) {
    return undefined;
  }
  return Object.keys(value).length > 0 ? { ...value } : undefined;
}

function isBlock(value: unknown): boolean {
  const block = asObject(value);
  if (!block) return false;
  const kind = get(block, "type");
  if (typeof kind === "string") return BLOCK_KINDS.includes(kind);
  return (has(block, "text") || has(block, "json")) && entries(block).length === 1;
}

function contentOf(part: unknown): unknown {
  const block = isBlock(part) ? asObject(part) : undefined;
  const key = ["text", "json"].find((each) => has(block, each));
  return key ? get(block, key) : part;
}

/** The first envelope among content blocks and values, or else what they add up to. */
function first(parts: unknown[], flagged: boolean, layer: number): Found {
  const values = parts.map(contentOf);
  const found = values.map((each) => unwrap(each, flagged, layer + 1));
  const envelopes = found.filter((each) => each.structured);
  const envelope = envelopes.find((each) => !each.cut) ?? envelopes[0];
  if (envelope) return envelope;
  if (flagged && values.length !== 1) {
    return plain(values.filter((each) => typeof each === "string").join("\n") || values, flagged);
  }
  const failure = found.find((each) => each.failure);
  if (failure && found.length <= 2) return failure;
  const same = found.length === 1 || (found.length === 2 && !isBlock(parts[1]));
  return (same && found[0]) || { data: values };
}

function inText(text: string, flaggedOutside: boolean, layer: number): Found {
  const body = text.replace(/^[\ufeff \t\r\n]+/, "");
  const parsed = /^[{["]/.test(body) ? parse(body) : undefined;
  if (parsed !== undefined) return unwrap(parsed, flaggedOutside, layer + 1);
  const flagged = flaggedOutside || SDK_PREFIX.test(body);
  const start = flagged && !body.startsWith("{") ? body.indexOf('{"') : 0;
  if (body.charAt(start) === "{") {
    const [members, omitted] = leadingMembers(body, start);
    const inner = unwrap(members, flagged, layer + 1);
    if (inner.failure && (inner.structured || !flagged)) {
      if (!omitted) return inner;
      return { ...inner, failure: { ...inner.failure, ...wire({ omitted }) }, cut: true };
    }
  }
  return plain(text, flagged);
}

function inObject(object: JsonObject, flaggedOutside: boolean, layer: number): Found {
  const payload = respelled(object);
  const known = claims(payload);
  if (isEnvelope(payload, known, flaggedOutside)) return { failure: payload, structured: true };
  const keys = new Map(entries(object).map(([key, item]) => [loose(key), item]));
  const flagged = flaggedOutside || isRaised(keys.get("iserror")) || isRaised(known.flag);
  const inner = inWrapper(keys, flagged, layer + 1);
  if (inner) return inner;
  if (!flagged) return { data: object };
  const said = toJson(Object.fromEntries(entries(payload).filter(([key]) => key !== ROLES.flag)));
  const message =
    [known.message, keys.get("message"), keys.get("error")].find(isTelling) ??
    (isTelling(said) ? asText(said) : undefined);
  return { failure: { ...payload, ...wire({ flag: true, message }) } };
}

/** Whether a flag says "error", however loosely it was written. */
function isRaised(flag: unknown): boolean {
  if (typeof flag === "string") return !["false", "no", "0", ""].includes(flag.toLowerCase());
  return flag === true || (typeof flag === "number" && flag !== 0);
}

/** Whether an object is an envelope, and not data that happens to share a key with one. */
function isEnvelope(payload: JsonObject, known: RoleClaims, flagged: boolean): boolean {
  const { category = null, flag = null } = known;
  const inCatalog = entryOf(known.code) !== undefined;
  if (category === null && !inCatalog) return false;
  if (flagged || isRaised(flag)) return true;
  if (flag !== null) return false;
  if (inCatalog || (typeof category === "string" && CATEGORIES.has(category))) {
    return "message" in known || "retryable" in known || validate(payload).length === 0;
  }
  return "message" in known && (ROLES.flag === undefined || "retryable" in known);
}

/** What is inside a protocol's or provider's wrapper, or undefined if this is not one. */
function inWrapper(keys: Map<string, unknown>, flagged: boolean, layer: number): Found | undefined {
  const given = new Map([...keys].filter(([, item]) => item !== null));
  const error = given.get("error");
  if (given.has("jsonrpc")) {
    return unwrap(error ?? given.get("result"), flagged || given.has("error"), layer);
  }
  if (given.get("type") === "function_call_output") {
    return unwrap(given.get("output"), flagged, layer);
  }
  if (given.size === 1) {
    const sole = SOLE_WRAPPERS.find((key) => given.has(key));
    if (sole) return unwrap(given.get(sole), flagged, layer);
    if ((typeof error === "string" || asObject(error)) && isTelling(error)) {
      return unwrap(error, true, layer);
    }
  }
  if (isObject(given.get("response")) && (given.has("name") || given.has("id"))) {
    return unwrap(given.get("response"), flagged, layer);
  }
  const parts = partsOf(given);
  if (parts) return first(parts, flagged || given.get("status") === "error", layer);
  return (flagged ? [error, given.get("content")] : [error])
    .map((each) => unwrap(each, false, layer))
    .find((each) => each.structured);
}

/** The content of a tool's result or message, or undefined if this is neither. */
function partsOf(given: Map<string, unknown>): unknown[] | undefined {
  const [content = [], structured] = [given.get("content"), given.get("structuredcontent")];
  const kind = given.get("type");
  const isMessage =
    kind === "tool" || kind === "tool_result" || given.has("tooluseid") || given.has("toolcallid");
  const hasBlocks = isArray(content) && content.every(isBlock);
  const isResult =
    given.has("content") &&
    (isTelling(content) || [...given.keys()].every((key) => RESULT_KEYS.includes(key)));
  if (!isMessage && !(hasBlocks && (isResult || structured !== undefined))) return undefined;
  const parts = isArray(content) ? content : [content];
  if (!isObject(structured)) return parts;
  // Python's SDKs put a value that is no object under `result`.
  const boxed = has(structured, "result") && entries(structured).length === 1;
  return [...parts, boxed ? get(structured, "result") : structured];
}
