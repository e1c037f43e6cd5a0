/** How secrets are recognised. The patterns ignore case. */

/** Fits the name of a member whose value is a secret. */
export const SECRET_KEY: string;

/** Patterns by what they find. Group 1 stays, and the rest of the match is the secret. */
export const SECRET_PATTERNS: ReadonlyMap<string, string>;
