/** The strict verdict on an envelope. */

import { type Problem, check } from "../_base/checks.js";
import { get, isObject } from "../_base/json-values.js";
import type { CatalogEntry, Rule } from "../_base/rows.js";
import { ENVELOPE, ERRORS, ROLES } from "../_tables/contract.js";

const rules = new Map<CatalogEntry, Rule>();

/** The problems of a parsed envelope, each with a `path` and a `message`. Empty when valid. */
export function validate(payload: unknown): Problem[] {
  const code = isObject(payload) && ERRORS.size > 0 ? get(payload, ROLES.code) : undefined;
  try {
    const problems = check(payload, ruleFor(code));
    if (ROLES.code !== undefined && typeof code === "string" && !ERRORS.has(code)) {
      problems.push({ path: [ROLES.code], message: "is not in the catalog" });
    }
    return problems;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return [{ path: [], message: "is nested too deeply, or holds itself" }];
  }
}

/** The catalog's entry for what a payload gives as its code. */
export function entryOf(code: unknown): CatalogEntry | undefined {
  return typeof code === "string" ? ERRORS.get(code) : undefined;
}

/** The envelope's rule, with the category and details that a code calls for. */
export function ruleFor(code: unknown): Rule {
  const entry = entryOf(code);
  if (!entry) return ENVELOPE;
  const rule = rules.get(entry) ?? narrowed(entry);
  rules.set(entry, rule);
  return rule;
}

function narrowed({ category, details }: CatalogEntry): Rule {
  const properties = new Map(Object.entries(ENVELOPE.properties ?? {}));
  const required = new Set([...(ENVELOPE.required ?? []), ROLES.category]);
  properties.set(ROLES.category, { type: "string", enum: [category] });
  if (details && ROLES.details !== undefined) {
    properties.set(ROLES.details, { ...properties.get(ROLES.details), ...details });
    if (details.required) required.add(ROLES.details);
  }
  return { ...ENVELOPE, properties: Object.fromEntries(properties), required: [...required] };
}
