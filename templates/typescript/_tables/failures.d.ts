/** What is known about other people's failures. */

import type { FailureKind } from "../_base/rows.js";

/** By status, or else by its first digit. */
export const HTTP_STATUSES: ReadonlyMap<string, FailureKind>;

/** Server errors that say the request was not acted on. */
export const HTTP_REFUSALS: readonly number[];

/** Codes in vendors' bodies, in lower case and without separators. */
export const VENDOR_CODES: ReadonlyMap<string, FailureKind>;

export const VENDOR_CODE_KEYS: readonly string[];

export const VENDOR_MESSAGE_KEYS: readonly string[];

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

/** By an error's `code`, its `name` or the name of one of its classes. */
export const ERROR_NAMES: ReadonlyMap<string, FailureKind>;

/** The names of errors that are a request to stop. */
export const CANCELLATIONS: readonly string[];

/** The name of each gRPC code, by its number. */
export const GRPC_NAMES: readonly string[];

/** The name of each of SQLite's primary result codes, by its number. */
export const SQLITE_NAMES: readonly string[];
