/** Takes secrets out of an envelope, and leaves it valid. */

import { fits } from "../_base/checks.js";
import {
  type JsonObject,
  entries,
  get,
  isArray,
  isEmpty,
  isObject,
  same,
} from "../_base/json-values.js";
import type { Rule } from "../_base/rows.js";
import { lengthOf, loose } from "../_base/text.js";
import { SENSITIVE } from "../_tables/contract.js";
import * as secrets from "../_tables/secrets.js";

const REDACTED = "[redacted]";
const SENSITIVE_KEYS = new Set(SENSITIVE.map(loose));
const SECRET_KEY = new RegExp(secrets.SECRET_KEY, "i");
const SECRET_PATTERNS = [...secrets.SECRET_PATTERNS.values()].map((each) => new RegExp(each, "gi"));
const MAX_ECHOES = 32;
const SHORTEST_ECHO = 5;

/** Text without the credentials in URLs, headers, assignments and well-known token shapes. */
export function redactText(text: string): string {
  return SECRET_PATTERNS.reduce((rest, pattern) => rest.replace(pattern, `$1${REDACTED}`), text);
}

/** A copy of JSON data without its secrets, wherever else they are repeated in it. */
export function redact(value: unknown, rule: Rule = {}): unknown {
  const redactor = new Redactor(redactText);
  const first = redactor.walk(value, rule);
  const echoes = [...redactor.hidden].slice(0, MAX_ECHOES);
  if (echoes.length === 0) return first;
  echoes.sort((a, b) => lengthOf(b) - lengthOf(a));
  const silence = (text: string): string =>
    echoes.reduce((rest, echo) => rest.replaceAll(echo, REDACTED), text);
  return new Redactor(silence).walk(first, rule);
}

/** Hides secret members, noting what they held, and puts every other string through `clean`. */
class Redactor {
  readonly hidden = new Set<string>();
  readonly #clean: (text: string) => string;

  constructor(clean: (text: string) => string) {
    this.#clean = clean;
  }

  walk(value: unknown, rule: Rule): unknown {
    if (rule.enum) return value;
    if (typeof value === "string") return this.#clean(value);
    if (!isArray(value)) return isObject(value) ? this.#object(value, rule) : value;
    const [name, content] = value;
    const isHeader = value.length === 2 && typeof name === "string" && isEmpty(rule);
    if (isHeader && SECRET_KEY.test(name)) return [name, this.#hide(content)];
    return value.map((item) => this.walk(item, rule.items ?? {}));
  }

  #hide(value: unknown): string {
    if (isArray(value) || isObject(value)) {
      for (const item of Object.values(value)) this.#hide(item);
    } else if (typeof value === "string" || typeof value === "number") {
      const text = String(value);
      if (lengthOf(text) >= SHORTEST_ECHO && !REDACTED.includes(text)) this.hidden.add(text);
    }
    return REDACTED;
  }

  #object(value: JsonObject, rule: Rule): JsonObject {
    const result: [string, unknown][] = [];
    for (const [key, item] of entries(value)) {
      const declared = get(rule.properties, key);
      const inner = declared ?? (rule.additionalProperties || {});
      const secret = declared
        ? isSensitive(inner) || (!inner.enum && SECRET_KEY.test(key))
        : isEmpty(inner) && (SENSITIVE_KEYS.has(loose(key)) || SECRET_KEY.test(key));
      const harmless = item === null || (typeof item === "boolean" && !isSensitive(inner));
      const shown = secret && !harmless ? this.#hide(item) : this.walk(item, inner);
      if (isEmpty(inner) || same(shown, item) || fits(shown, inner)) {
        result.push([!declared && key.includes("://") ? redactText(key) : key, shown]);
      } else if (rule.required?.includes(key)) {
        result.push([key, "placeholder" in inner ? inner.placeholder : shown]);
      }
    }
    return Object.fromEntries(result);
  }
}

function isSensitive(rule: Rule): boolean {
  return rule.sensitive ?? (rule.items !== undefined && isSensitive(rule.items));
}
