/** The error that carries an envelope. */

import { explained, fits } from "../_base/checks.js";
import { type JsonObject, entries, get, has, isEmpty, toJsonObject } from "../_base/json-values.js";
import type { Role, Rule } from "../_base/rows.js";
import { defaults } from "../_envelope/defaults.js";
import { redactEnvelope } from "../_envelope/outgoing.js";
import { policy } from "../_envelope/policy.js";
import { FAILURE } from "../_envelope/raised.js";
import { repair } from "../_envelope/repair.js";
import {
  type Envelope,
  FIELDS,
  ROLE_OF,
  byRole,
  hasRole,
  typed,
  wire,
} from "../_envelope/roles.js";
import { entryOf, validate } from "../_envelope/validate.js";
import { asEnvelope, dumps } from "../_results/dumps.js";
import { ENVELOPE, KEYWORDS, ROLES } from "../_tables/contract.js";
import type { _AnyEnvelope, _CategoryOptions } from "../_tables/types.js";

/** What goes in these comes from the failed work, so a misfit must not replace the failure. */
const FORGIVEN: Role[] = [
  "message",
  "category_detail",
  "attempted_query",
  "partial_results",
  "retry_after_ms",
  "retry_after_s",
];

/**
 * A failure. `envelope` is valid, and `message` gives it as `dumps` does.
 *
 * Throw a subclass for a category or a code, or this class with an envelope that you hold:
 *
 *     const body = await response.text();
 *     throw new ToolFailure(classifyHttp(response.status, response.headers, body));
 */
export class ToolFailure extends Error {
  declare readonly envelope: _AnyEnvelope;
  /** The facts that belong to the failure's code. Empty if it has none. */
  declare readonly details: unknown;

  constructor(envelope: unknown, options?: { cause?: unknown }) {
    const valid = asEnvelope(envelope);
    super(dumps(valid), options);
    // Not enumerable, so that logging a failure shows its redacted message and no more.
    Object.defineProperties(this, {
      name: { value: new.target.name, configurable: true, writable: true },
      envelope: { value: typed(valid) },
      details: { value: byRole(valid).details ?? {}, configurable: true, writable: true },
      [FAILURE]: { value: redactEnvelope },
    });
  }
}

/** The base of each category's class. Those are the bases of the codes' classes. */
export abstract class CategoryFailure extends ToolFailure {
  static readonly category: string;
  static readonly code: string | undefined;

  constructor(message: string, options?: _CategoryOptions) {
    super(...build(new.target, message, options ?? {}));
  }
}

/** The envelope that a subclass's arguments describe, and the options for Error itself. */
function build(
  kind: typeof CategoryFailure,
  message: string,
  options: object,
): [Envelope, { cause?: unknown }] {
  const entry = entryOf(kind.code);
  const [details, fields] = [new Map<string, unknown>(), new Map<string, unknown>()];
  let rest = {};
  for (const [keyword, value] of entries(options)) {
    const [detail, field] = [get(entry?.keywords, keyword), KEYWORDS.get(keyword)];
    if (detail !== undefined) {
      if (isGiven(value, get(entry?.details?.properties, detail))) details.set(detail, value);
    } else if (field !== undefined && !hasRole(field, ["flag", "category"])) {
      if (isGiven(value, FIELDS.get(field))) fields.set(field, value);
    } else if (keyword === "cause") {
      rest = { cause: value };
    } else {
      throw new TypeError(`${kind.name} takes no option ${JSON.stringify(keyword)}`);
    }
  }
  const { category, code } = kind;
  const hasPartialResults = !isEmpty(fields.get(ROLES.partial_results ?? ""));
  const own =
    code === undefined
      ? wire({ flag: true, category, retryable: policy.category(category).retryable, message })
      : defaults(code, toJsonObject(Object.fromEntries(details)), hasPartialResults);
  const unfilled = (ENVELOPE.required ?? []).filter((name) => !ROLE_OF.has(name));
  const payload = toJsonObject({
    ...Object.fromEntries(unfilled.map((name) => [name, null])),
    ...own,
    ...Object.fromEntries(fields),
  });
  return [checked(payload, kind.name), rest];
}

/** Null leaves a field out, unless it is a value that the field may have. */
function isGiven(value: unknown, rule: Rule = {}): boolean {
  return value !== null || fits(null, rule);
}

function checked(payload: JsonObject, maker: string): Envelope {
  const { envelope, setAside } = repair(payload);
  for (const problem of validate(payload)) {
    const name = String(problem.path[0]);
    const mended = ROLE_OF.has(name) && !has(setAside, name) && !hasRole(name, ["details"]);
    if (!hasRole(name, FORGIVEN) && !(mended && validate(envelope).length === 0)) {
      throw new TypeError(`${maker} would break the contract: ${explained(problem)}`);
    }
  }
  return envelope;
}
