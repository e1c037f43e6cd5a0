/** A failure as an HTTP response, and back. */

import { lengthOf } from "../_base/text.js";
import { classifyHttp } from "../_classify/http.js";
import { redactEnvelope } from "../_envelope/outgoing.js";
import { problemMembers, statusOf } from "../_envelope/problem.js";
import { byRole } from "../_envelope/roles.js";
import { POLICY } from "../_tables/contract.js";
import type { _AnyEnvelope } from "../_tables/types.js";
import { asEnvelope, encode, fitted } from "./dumps.js";

const NOT_MODIFIED = 304;
const ROOM_FOR_MEMBERS = 80;

/**
 * The response for a failure: a problem document that holds its envelope.
 *
 * It takes what `dumps` takes, and the body is likewise redacted and within `max_chars`.
 */
export function toHttp(failure: unknown): Response {
  const envelope = asEnvelope(failure);
  const [status, clean, budget] = [statusOf(envelope), redactEnvelope(envelope), POLICY.max_chars];
  // One that fits is never cut for the sake of the standard members, which are all optional.
  const sent = lengthOf(encode(clean)) <= budget ? clean : fitted(clean, budget - ROOM_FOR_MEMBERS);
  const members = problemMembers(sent, status);
  while (members.length > 0 && lengthOf(encode(sent, members)) > budget) members.pop();
  const headers: Record<string, string> = { "Content-Type": "application/problem+json" };
  const waitMs = byRole(sent).retry_after_ms;
  if (waitMs !== undefined) headers["Retry-After"] = String(BigInt(Math.ceil(waitMs / 1000)));
  return new Response(encode(sent, members), { status, headers });
}

/**
 * The envelope for a response of `fetch`, or null if it is a success.
 *
 * The body can still be read afterwards. Name the `tool` to use its own `matches`.
 */
export async function fromResponse(
  response: Response,
  options: { tool?: string | undefined } = {},
): Promise<_AnyEnvelope | null> {
  if (response.ok || response.status === NOT_MODIFIED) return null;
  return classifyHttp(response.status, response.headers, await textOf(response), options);
}

/** The body of a response. A stream that cannot be read leaves the status to speak. */
async function textOf(response: Response): Promise<string | undefined> {
  try {
    return await response.clone().text();
  } catch {
    return undefined;
  }
}
