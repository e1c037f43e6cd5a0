/** What is known about other people's failures. */

import type { FailureKind } from "../_base/rows.js";

/** By status, or else by its first digit. */
export const HTTP_STATUSES: ReadonlyMap<string, FailureKind>;

/** Statuses below 500 after which the request may have been carried out. */
export const UNSURE_STATUSES: readonly number[];

/** Headlines that overrule a status, which is their first word. */
export const STATUS_PHRASES: ReadonlyMap<string, FailureKind>;

/** Codes in vendors' bodies, in lower case and without separators. */
export const VENDOR_CODES: ReadonlyMap<string, FailureKind>;

/** Those after which the request may have been carried out. */
export const UNSURE_CODES: readonly string[];

/** Places in a body, as JSON pointers whose names have no case or separators. */
export const CODE_PLACES: readonly string[];

export const HEADLINE_PLACES: readonly string[];

export const ERROR_PLACES: readonly string[];

/** Names, or the ends of names, of the members of an object in one of those places. */
export const NOTE_KEYS: readonly string[];

export const SUBJECT_KEYS: readonly string[];

export const WAIT_KEYS: ReadonlyMap<string, number>;

export const PROBLEM_LISTS: readonly string[];

export const PROBLEM_MAPS: readonly string[];

/** Places within one problem. */
export const FIELD_PLACES: readonly string[];

export const REASON_PLACES: readonly string[];

/** Names under which a problem repeats the caller's input. */
export const ECHO_KEYS: readonly string[];

/** Phrases of a 403 or 429 that mean a rate limit, with the least wait in milliseconds. */
export const RATE_LIMIT_PHRASES: ReadonlyMap<string, number>;

export const SHOULD_RETRY_HEADERS: readonly string[];

export const MILLISECOND_HEADERS: readonly string[];

/** A header that counts what is left, and the one that says when there will be more. */
export const QUOTA_HEADERS: ReadonlyMap<string, string>;

export const GRPC_CODES: ReadonlyMap<string, FailureKind>;

/** By SQLSTATE, or else by its class. */
export const SQLSTATES: ReadonlyMap<string, FailureKind>;

/** By primary result code. */
export const SQLITE_CODES: ReadonlyMap<string, FailureKind>;

/** The error codes of JSON-RPC and MCP, by name. */
export const RPC_CODES: ReadonlyMap<string, number>;

export const RPC_KINDS: ReadonlyMap<string, FailureKind>;

export const ERRNOS: ReadonlyMap<string, FailureKind>;

/** The ends of other classes' names, in lower case. */
export const CLASS_ENDINGS: ReadonlyMap<string, FailureKind>;

/** By an error's `code`, its `name` or the name of one of its classes. */
export const ERROR_NAMES: ReadonlyMap<string, FailureKind>;

/** The names of errors that are a request to stop. */
export const CANCELLATIONS: readonly string[];

/** The name of each gRPC code, by its number. */
export const GRPC_NAMES: readonly string[];

/** The name of each of SQLite's primary result codes, by its number. */
export const SQLITE_NAMES: readonly string[];

/** MySQL's own numbers, where its SQLSTATE says too little. */
export const MYSQL_CODES: ReadonlyMap<string, FailureKind>;

/** Patterns for the parts of a text, by name. */
export const PROSE_SYNTAX: ReadonlyMap<string, string>;

/** The units of a wait in prose, other than seconds. */
export const UNITS_MS: ReadonlyMap<string, number>;

/** Patterns that show that a tool itself is broken. */
export const PROSE_FAULTS: readonly string[];

/** Patterns for what SDKs and validators say when they refuse a call. */
export const PROSE_REPORTS: readonly string[];

/** Patterns whose group 1 is an HTTP status. */
export const PROSE_STATUSES: readonly string[];

/** Statuses that are used for several things, with the kinds that a phrase may turn them into. */
export const VAGUE_STATUSES: ReadonlyMap<string, readonly FailureKind[]>;

/** Patterns for stock phrases. The one that comes first in a text decides. */
export const PROSE_PHRASES: ReadonlyMap<string, FailureKind>;

/** Vaguer words, which count only where there is no phrase. */
export const PROSE_HINTS: ReadonlyMap<string, FailureKind>;
