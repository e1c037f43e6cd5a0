/** Finds the HTTP response in an error, by the few shapes that SDKs share. */

import { isTelling, property } from "../_base/json-values.js";
import { Body } from "./bodies.js";

const STATUS_NAMES = ["status", "statusCode", "httpStatus", "httpStatusCode"];
const HEADER_NAMES = ["headers", "responseHeaders"];
const BODY_NAMES = ["error", "data", "_data", "body", "responseBody", "raw", "message"];

/** What an error holds of a response. There is no status unless a server sent one. */
export interface HeldResponse {
  readonly status: number | undefined;
  readonly headers: unknown;
  readonly body: Body;
}

/** The response that an error is, or has as `response`. */
export function responseIn(error: object, names: string[]): HeldResponse {
  if (property(error, "$fault") || property(error, "$metadata", "httpStatusCode")) {
    const said = { code: property(error, "name"), message: property(error, "message") };
    const status = valuesOf([property(error, "$metadata")], STATUS_NAMES).find(isStatus);
    const headers = property(error, "$response", "headers");
    return { status, headers, body: new Body({ error: said }) }; // AWS names an error by its code.
  }
  const sources = [property(error, "response"), error];
  const inCode = names.includes("StreamableHTTPError") ? ["code"] : [];
  const headers = valuesOf(sources, HEADER_NAMES).find(isTelling);
  // Octokit puts 500 on a request that got no answer.
  const unanswered = property(error, "request") && property(error, "cause") && !sources[0];
  const statuses = unanswered && !headers ? [] : valuesOf(sources, [...STATUS_NAMES, ...inCode]);
  // Only a body that is already in memory: reading one now could wait for ever.
  const body = valuesOf(sources, BODY_NAMES).find(
    (each) => isTelling(each) && !valuesOf([each], ["getReader", "pipe"]).some(isTelling),
  );
  return { status: statuses.find(isStatus), headers, body: new Body(body) };
}

function valuesOf(sources: unknown[], names: string[]): unknown[] {
  return sources.flatMap((source) => names.map((name) => property(source, name)));
}

function isStatus(value: unknown): value is number {
  return typeof value === "number" && value >= 200 && value < 600;
}
