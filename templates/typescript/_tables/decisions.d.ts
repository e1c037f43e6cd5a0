/** What every contract's decisions have in common. */

import type { Reasons } from "../_base/policy.js";
import type { Recovery, Role } from "../_base/rows.js";

/** The roles that a decision depends on, in the order in which they are sent. */
export const ROUTING_ROLES: readonly Role[];

/** The recoveries in order. The later, the less that a caller may do on its own. */
export const CAUTION: readonly Recovery[];

export const REASONS: Reasons;

/** Ends the message of a failure that is not safe to repeat. */
export const CHECK_FIRST: string;

/** A tool is paused after this many failures in a row, of any kind. */
export const MAX_IN_A_ROW: number;

/** MCP's behaviour hints, without case, separators or "hint": whether each makes a repeat safe. */
export const HINTS: ReadonlyMap<string, boolean>;
