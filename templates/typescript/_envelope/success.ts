/** Builds the result of a call that worked. */

import { check, explained } from "../_base/checks.js";
import { entries, isEmpty, toJson } from "../_base/json-values.js";
import { SUCCESS, SUCCESS_KEYWORDS } from "../_tables/contract.js";
import type { _Success, _SuccessOptions } from "../_tables/types.js";
import { wire } from "./roles.js";

/**
 * A success with `data` under the key "data", marked empty if that is absent or has no items.
 *
 * The options are the success's fields: `success(rows, { matches: rows.length })`.
 */
export function success(data: unknown, options?: _SuccessOptions): _Success & { data?: unknown } {
  const found = toJson(data);
  const fields = entries(options ?? {})
    .filter(([, value]) => value !== null)
    .map(([keyword, value]) => [SUCCESS_KEYWORDS.get(keyword) ?? keyword, toJson(value)]);
  const result: unknown = {
    ...wire({ flag: false, empty: isEmpty(found) }),
    ...Object.fromEntries(fields),
    ...(found !== null && { data: found }),
  };
  const [problem] = check(result, SUCCESS);
  if (problem) throw new TypeError(`success() would break the contract: ${explained(problem)}`);
  return result as never;
}
