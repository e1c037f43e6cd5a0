/** The shapes that protocols and SDKs put around a result. Keys lack case and separators. */

import type { Wrapper } from "../_base/wrapper.js";

/** The first that fits is taken. */
export const WRAPPERS: ReadonlyMap<string, Wrapper>;

/** The types of the content blocks that hold no text. */
export const MEDIA_BLOCKS: readonly string[];

export const TEXT_BLOCK_KEYS: readonly string[];
