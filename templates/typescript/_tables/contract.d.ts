/** The contract, as the tables that drive this package. */

import type { Match } from "../_base/matches.js";
import type * as rows from "../_base/rows.js";

export const NAME: string;

/** The spec's `version`, or 0.0.0 if it has none. */
export const VERSION: string;

export const ROLES: rows.Roles;

export const ENVELOPE: rows.Rule;

export const SUCCESS: rows.Rule;

export const CATEGORIES: ReadonlyMap<string, rows.Category>;

export const TOOLS: ReadonlyMap<string, rows.Tool>;

/** The declared tool for each of its names: its own, its aliases, and those that providers give it. */
export const TOOL_NAMES: ReadonlyMap<string, string>;

export const GUARDS: readonly rows.Guard[];

export const POLICY: rows.Budgets;

/** The category of a failure that fits no other. */
export const FALLBACK: string;

export const CATEGORY_OF_KIND: ReadonlyMap<string, string>;

export const MATCHES: readonly Match[];

/** The names of fields whose values are always redacted. */
export const SENSITIVE: readonly string[];

/** The arguments of `report_error` that are not named as their fields are. */
export const REPORT_ARGUMENTS: ReadonlyMap<string, rows.ReportArgument>;

export const ERRORS: ReadonlyMap<string, rows.CatalogEntry>;

/** The wire name of each field of the envelope, by the option that sets it. */
export const KEYWORDS: ReadonlyMap<string, string>;

/** The same for a success. */
export const SUCCESS_KEYWORDS: ReadonlyMap<string, string>;
