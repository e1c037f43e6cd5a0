/** Stands in for the classes that `catalog.ts.jinja` gives each contract. */

import { CategoryFailure } from "./failure.js";

export class TransientFailure extends CategoryFailure {}
