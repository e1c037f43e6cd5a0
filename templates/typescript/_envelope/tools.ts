/** What the spec says of a tool. */

import { IDEMPOTENT } from "../_tables/contract.js";

/** Whether a tool is idempotent, if the spec says. */
export function idempotence(tool: string | undefined): boolean | undefined {
  return IDEMPOTENT.get(tool ?? "") ?? undefined;
}
