/** The types of the rows in `_tables/`. */

export type JsonType = "string" | "integer" | "number" | "boolean" | "array" | "object" | "null";
export type Recovery = "retry" | "revise" | "reroute" | "escalate";
export type Effect = "none" | "unknown";
/** What the classifier takes a failure for. The spec gives each kind a category. */
export type FailureKind = "transient" | "validation" | "business" | "permission" | "other";

/** The rules for one JSON value, in JSON Schema's words. */
export interface Rule {
  readonly type?: JsonType | readonly JsonType[];
  readonly enum?: readonly unknown[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
  readonly format?: "date-time";
  readonly items?: Rule;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, Rule>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Rule | false;
  readonly sensitive?: boolean;
  /** A valid value that claims nothing, for a required field that has none. */
  readonly placeholder?: unknown;
}

/** A valid envelope's fields by role. */
export interface RoleValues {
  flag?: true;
  category: string;
  retryable?: boolean;
  message?: string;
  category_detail?: string;
  code?: string;
  retry_after_ms?: number;
  retry_after_s?: number;
  effect?: Effect;
  attempts?: number;
  details?: unknown;
  alternatives?: string[];
  attempted_query?: unknown;
  partial_results?: unknown;
  omitted?: Record<string, number>;
}

export type Role = keyof RoleValues | "empty";

/** The wire name of each role that the contract has. */
export type Roles = { readonly [role in Role]?: string } & {
  readonly category: string;
  readonly message: string;
};

export interface Category {
  readonly retryable: boolean;
  readonly recovery: Recovery;
  /** The code of failures that have none of their own, where one is required. */
  readonly code: string | null;
  readonly status: number;
}

export interface CatalogEntry {
  readonly category: string;
  readonly retryable: boolean;
  readonly message: string;
  readonly status: number;
  readonly effect?: Effect;
  readonly alternatives?: readonly string[];
  readonly details?: Rule;
  /** The wire name of each detail, by the option that sets it. */
  readonly keywords?: Readonly<Record<string, string>>;
}

/** A tool of the spec. `idempotent` is null where the spec does not say. */
export interface Tool {
  readonly idempotent: boolean | null;
  readonly idempotency_key: string | null;
  readonly check_with: readonly string[];
  readonly opaque: boolean;
  readonly errors: readonly string[];
}

export interface Guard {
  readonly name: string;
  readonly tool: string | null;
  readonly category: string | null;
  readonly code: string | null;
  readonly reason: string;
}

export interface Budgets {
  readonly attempts: number;
  readonly revisions: number;
  readonly deadline_ms: number;
  readonly backoff_initial_ms: number;
  readonly backoff_max_ms: number;
  readonly max_chars: number;
  readonly pause_ms: number;
  readonly undeclared: "safe" | "unsafe";
}

export interface ReportArgument {
  readonly field: string;
  readonly encoded: boolean;
}
