/** How secrets are recognised. The patterns ignore case. */

/** Fits the name of a member whose value is a secret. */
export const SECRET_KEY: string;

/** Each fits a secret in text. Group 1 stays, and the rest of the match is the secret. */
export const SECRET_TEXTS: readonly string[];
