/** Finds the class for an envelope. */

import { type Envelope, byRole } from "../_envelope/roles.js";
import * as catalog from "./catalog.js";
import { CategoryFailure, ToolFailure } from "./failure.js";

/** A valid envelope in the most specific class that there is for it, its cause's own included. */
export function failureOf(envelope: Envelope, cause?: unknown): ToolFailure {
  const { category, code } = byRole(envelope);
  const classes = Object.values(catalog as object) as (typeof CategoryFailure)[];
  const ofCategory = classes.filter((each) => each.category === category);
  const kind =
    ofCategory.find((each) => each.code === code) ??
    ofCategory.find((each) => each.code === undefined) ??
    ToolFailure;
  const own = cause instanceof kind ? cause : undefined;
  const given = cause === undefined ? [envelope] : [envelope, { cause }];
  const failure = Reflect.construct(ToolFailure, given, own?.constructor ?? kind) as ToolFailure;
  return Object.assign(failure, own, own && { cause });
}
