/** This contract's policy, and the order of its categories. */

import { Policy } from "../_base/policy.js";
import { CATEGORIES, POLICY } from "../_tables/contract.js";
import { CAUTION, CHECK_FIRST, REASONS } from "../_tables/decisions.js";

export const policy = new Policy(CATEGORIES, POLICY, REASONS, CHECK_FIRST);

/** The higher, the less that a category lets a caller do on its own. */
export function caution(category: string): number {
  return CAUTION.indexOf(policy.category(category).recovery);
}
