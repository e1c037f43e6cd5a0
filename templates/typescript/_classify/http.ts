/** Classifies an HTTP response by its status, its headers and the vendor's body. */

import { asText, entries, isArray, isObject, toJson } from "../_base/json-values.js";
import { parse } from "../_base/parse.js";
import type { FailureKind } from "../_base/rows.js";
import { before, loose } from "../_base/text.js";
import { typed } from "../_envelope/roles.js";
import {
  HTTP_REFUSALS,
  HTTP_STATUSES,
  MILLISECOND_HEADERS,
  QUOTA_HEADERS,
  RATE_LIMIT_PHRASES,
  SHOULD_RETRY_HEADERS,
  VENDOR_CODES,
  VENDOR_CODE_KEYS,
  VENDOR_MESSAGE_KEYS,
} from "../_tables/failures.js";
import type { _AnyEnvelope } from "../_tables/types.js";
import { type Diagnosis, envelopeOf, matched } from "./diagnosis.js";

type Fields = ReadonlyMap<string, string>;
type Member = readonly [name: string, value: string];

const MAX_BODY_DEPTH = 5;
const END_OF_DATE = / \d\d:\d\d:\d\d (?:GMT|UTC|\d{4})$/;

/**
 * The envelope for a failed HTTP response.
 *
 * `headers` is a Headers, an object or pairs, in any case. `now`, in epoch seconds, is used for
 * waits given as a time where the response has no Date. Name the `tool` to use its own `matches`.
 */
export function classifyHttp(
  status: number,
  headers: object | null | undefined,
  body?: string | null,
  options: { now?: number | undefined; tool?: string | undefined } = {},
): _AnyEnvelope {
  const diagnosis = diagnoseHttp(status, headers, body, options.now);
  return typed(envelopeOf(diagnosis, matched(diagnosis.keys ?? [], options.tool)));
}

/** What a response says about its failure. */
export function diagnoseHttp(
  status: number,
  headers: unknown,
  body: unknown,
  now = Date.now() / 1000,
): Diagnosis {
  const fields = fieldsOf(headers);
  const text = asText(toJson(body ?? "")).trim();
  const members = membersOf(text);
  const start = text.slice(0, 2000).toLowerCase();
  const phrased = [...RATE_LIMIT_PHRASES].find(([phrase]) => start.includes(phrase));
  const waitMs =
    waitOf(fields, members, dateOf(fields.get("date")) || now) ??
    (status === 403 || status === 429 ? phrased?.[1] : undefined);
  const spent = [...QUOTA_HEADERS.keys()].some((name) => fields.get(name) === "0");
  const limited = waitMs === undefined ? status === 403 && spent : status === 403 || status === 413;
  const kind = vendorKind(fields, members) ?? (limited ? "transient" : statusKind(status));
  const told = SHOULD_RETRY_HEADERS.flatMap((name) => fields.get(name)?.toLowerCase() ?? []);
  const said = VENDOR_MESSAGE_KEYS.flatMap((name) => members.filter(([key]) => key === name));
  const explanation = said[0]?.[1] ?? text;
  return {
    kind: told.join() === "true" ? "transient" : kind,
    message: `The upstream service answered HTTP ${status}${explanation && `: ${explanation}`}`,
    detail: `HTTP ${status}`,
    retryable: told.includes("false") ? false : undefined,
    waitMs: kind === "transient" || fields.has("retry-after") ? waitMs : undefined,
    effect: status >= 500 && !HTTP_REFUSALS.includes(status) ? "unknown" : undefined,
    keys: [["http", String(status)]],
  };
}

function fieldsOf(headers: unknown): Fields {
  if (typeof headers !== "object" || headers === null) return new Map();
  const pairs =
    Symbol.iterator in headers ? [...(headers as Iterable<[unknown, unknown]>)] : entries(headers);
  return new Map(pairs.map(([name, value]) => [String(name).toLowerCase(), String(value).trim()]));
}

/** The named strings of a JSON or XML body, each name without its case and separators. */
function membersOf(text: string): Member[] {
  const parsed = parse(text);
  if (parsed !== undefined) return strings(parsed, "", 0);
  const tags = text.slice(0, 10_000).matchAll(/<(Code|Message)>([^<]*)<\/\1>/g);
  return Array.from(tags, ([, name = "", value = ""]) => [name.toLowerCase(), value]);
}

function strings(value: unknown, name: string, depth: number): Member[] {
  if (typeof value === "string") return [[name, value]];
  if (depth >= MAX_BODY_DEPTH) return [];
  if (isArray(value)) return value.flatMap((item) => strings(item, name, depth + 1));
  if (!isObject(value)) return [];
  return entries(value).flatMap(([key, item]) => strings(item, loose(key), depth + 1));
}

function statusKind(status: number): FailureKind {
  const family = String(Math.floor(status / 100));
  return HTTP_STATUSES.get(String(status)) ?? HTTP_STATUSES.get(family) ?? "other";
}

function vendorKind(fields: Fields, members: Member[]): FailureKind | undefined {
  const named = members.filter(([key]) => VENDOR_CODE_KEYS.includes(key));
  const kinds = [...named.map(([, code]) => code), fields.get("x-amzn-errortype") ?? ""]
    .map((code) => loose(before(code, ":").split("#").at(-1) ?? ""))
    .flatMap((code) => VENDOR_CODES.get(code) ?? []);
  return kinds.find((kind) => kind !== "transient") ?? kinds[0];
}

function waitOf(fields: Fields, members: Member[], now: number): number | undefined {
  const found = waits(fields, members, now).find((each) => !Number.isNaN(each));
  if (found === undefined) return undefined;
  return Math.ceil(Number(Math.min(Math.max(found, 0), Number.MAX_SAFE_INTEGER).toFixed(3)));
}

/** The milliseconds in each place that may give a wait, the most exact first. NaN where none. */
function waits(fields: Fields, members: Member[], now: number): number[] {
  const after = fields.get("retry-after") ?? "";
  const resets = [...QUOTA_HEADERS].filter(([left]) => fields.get(left) === "0");
  const delays = members.filter(([key]) => key === "retrydelay");
  return [
    ...MILLISECOND_HEADERS.map((name) => numberOf(fields.get(name))),
    after.split(",").reduce((most, each) => Math.max(most, numberOf(each.trim())), 0) * 1000,
    (dateOf(after) - now) * 1000,
    ...resets.map(([, reset]) => untilReset(numberOf(fields.get(reset)), now)),
    ...delays.map(([, value]) => numberOf(value.replace(/s$/, "")) * 1000),
  ];
}

/** Vendors send epoch milliseconds, epoch seconds, or seconds from now. */
function untilReset(at: number, now: number): number {
  if (at > 1e12) return at - now * 1000;
  return (at > 1e9 ? at - now : at) * 1000;
}

function numberOf(text = ""): number {
  return /^\d+(\.\d+)?$/.test(text) ? Number(text) : NaN;
}

/** An HTTP date, in any of its three forms, as epoch seconds. NaN if it is none. */
function dateOf(text = ""): number {
  // Date.parse finds a date in almost anything, and takes one with no zone as local time.
  if (!END_OF_DATE.test(text)) return NaN;
  return Date.parse(/\d$/.test(text) ? `${text} GMT` : text) / 1000;
}
