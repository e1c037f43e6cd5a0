/** What protocols and SDKs put around a result. */

import type { Wrapper } from "../_base/wrapper.js";

/** The first that fits is taken. Their keys lack case and separators. */
export const WRAPPERS: ReadonlyMap<string, Wrapper>;

/** The types of the content blocks that hold no text. */
export const MEDIA_BLOCKS: readonly string[];

export const TEXT_BLOCK_KEYS: readonly string[];

/** The title of a problem document, by its HTTP status. */
export const STATUS_TITLES: ReadonlyMap<string, string>;
