/** Finds the spec's guard that a failure trips. */

import { get, isObject } from "../_base/json-values.js";
import type { Guard } from "../_base/rows.js";
import { before, loose } from "../_base/text.js";
import { CATEGORIES, GUARDS } from "../_tables/contract.js";
import type { Failure } from "./repair.js";
import { UNREADABLE, byRole, claims } from "./roles.js";
import { possibleNames } from "./tools.js";
import { entryOf } from "./validate.js";

/** The guard that a failure trips, by any category or code that it claimed or implies. */
export function guardFor({ envelope, setAside }: Failure, tool?: string): Guard | undefined {
  if (GUARDS.length === 0) return undefined;
  const claimed = [envelope, setAside, get(envelope, UNREADABLE)].filter(isObject).map(claims);
  const codes = claimed.map((each) => each.code);
  const categories = [
    ...claimed.map((each) => each.category),
    ...codes.map((code) => entryOf(code)?.category),
  ];
  // A category in other capitals reads as unknown, and its name moves to the detail.
  const detail = before(byRole(envelope).category_detail ?? "", ":");
  const misspelt = [...categories, detail].flatMap((name) =>
    typeof name === "string" && !CATEGORIES.has(name) ? [loose(name.trim())] : [],
  );
  categories.push(...[...CATEGORIES.keys()].filter((name) => misspelt.includes(loose(name))));
  const tools = possibleNames(tool);
  return GUARDS.find(
    (guard) =>
      (guard.tool === null || tools.includes(guard.tool)) &&
      (guard.category === null || categories.includes(guard.category)) &&
      (guard.code === null || codes.includes(guard.code)),
  );
}
