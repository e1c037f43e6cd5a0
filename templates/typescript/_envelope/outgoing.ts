/** Redacts an envelope that is about to leave, and spares the text that the spec wrote for it. */

import { fits } from "../_base/checks.js";
import { asText, entries, get, has, same, toJsonObject } from "../_base/json-values.js";
import type { Rule } from "../_base/rows.js";
import { lengthOf } from "../_base/text.js";
import { ROLES } from "../_tables/contract.js";
import { CHECK_FIRST, ROUTING_ROLES } from "../_tables/decisions.js";
import { defaults } from "./defaults.js";
import { Redactor, isSensitive } from "./redact.js";
import { type Envelope, FIELDS, byRole, hasRole, wire } from "./roles.js";
import { REDACTED } from "./secret-text.js";
import { entryOf, ruleFor } from "./validate.js";

/** The envelope's rule, with the fields that route it pinned to their values. */
export function sendingRule(envelope: Envelope): Rule {
  const rule = ruleFor(byRole(envelope).code);
  const pins = entries(envelope)
    .filter(([name, value]) => hasRole(name, ROUTING_ROLES) && lengthOf(String(value)) < 200)
    .map(([name, value]): [string, Rule] => [name, { enum: [value] }]);
  const message = has(envelope, ROLES.message) ? [ROLES.message] : [];
  return {
    ...rule,
    properties: { ...rule.properties, ...Object.fromEntries(pins) },
    required: [...(rule.required ?? []), ...pins.map(([name]) => name), ...message],
  };
}

/** A copy of an envelope without its secrets. Its code's own message and alternatives stay. */
export function redactEnvelope(valid: Envelope): Envelope {
  const [redactor, envelope] = [new Redactor(), toJsonObject(valid)];
  let clean = redactor.redact(envelope, sendingRule(envelope)) as Envelope;
  const [given, shown] = [byRole(envelope), byRole(clean)];
  const entry = entryOf(given.code);
  if (!entry || same(clean, envelope)) return clean;
  if (given.alternatives && given.alternatives.length === shown.alternatives?.length) {
    const alternatives = given.alternatives.map((each, index) =>
      entry.alternatives?.includes(each) ? each : shown.alternatives?.[index],
    );
    clean = { ...clean, ...wire({ alternatives }) };
  }
  const message = catalogMessage(envelope, shown.message ?? "", redactor);
  const rule = FIELDS.get(ROLES.message) ?? {};
  const isUsable = message !== undefined && !isSensitive(rule) && fits(message, rule);
  return isUsable ? { ...clean, ...wire({ message }) } : clean;
}

/** A code's own message with only its details redacted. Undefined if the failure has another. */
function catalogMessage(given: Envelope, redacted: string, redactor: Redactor): string | undefined {
  const { code = "", details = {}, message = "" } = byRole(given);
  const filled = (values: Envelope): string => String(get(defaults(code, values), ROLES.message));
  const own = filled(details as Envelope);
  const rest = message.slice(own.length);
  if (!message.startsWith(own) || !["", CHECK_FIRST].includes(rest.replace(/^[. ]+/, ""))) {
    return undefined;
  }
  const shown = entries(details as Envelope).map(([key, value]) => {
    const rule = get(entryOf(code)?.details?.properties, key) ?? {};
    const text = asText(redactor.redact(value, rule));
    const isKept = rule.sensitive === false || redacted.includes(text);
    return [key, isKept ? text : REDACTED];
  });
  return filled(Object.fromEntries(shown) as Envelope) + rest;
}
