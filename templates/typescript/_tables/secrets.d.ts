/** What is known about the names and shapes of secrets. */

import type { SecretPattern, Vocabulary } from "../_base/secret-names.js";

export const VOCABULARY: Vocabulary;

/** By the last word of a key, the last words of the keys beside it that may name its value. */
export const NAMED_BY: ReadonlyMap<string, readonly string[]>;

/** The private members of a JSON Web Key. */
export const PRIVATE_KEY_PARTS: readonly string[];

/** By what they find. */
export const SECRET_PATTERNS: ReadonlyMap<string, SecretPattern>;

/** A name in text, as group 1. */
export const NAME: string;

/** An option of a command line, as group 1, and the space before its value. */
export const OPTION: string;

/** The ways to join a name to a value in text. The first that fits is taken. */
export const JOINS: ReadonlyMap<string, string>;

/** The ways to write a value in text. Group 1 opens it, and group 2 is the value. */
export const VALUES: ReadonlyMap<string, string>;

/** Found in text that a machine made up, such as a token or a hash. */
export const RANDOM: string;

/** All of what is said in place of a secret, in any case: "missing", "must be longer". */
export const REMARK: string;

/** All of a file's path. */
export const PATH: string;
