/** Stops the calls that a model should not make again. */

import { causesOf } from "../_envelope/rewording.js";
import { typed } from "../_envelope/roles.js";
import { canonicalName, possibleNames } from "../_envelope/tools.js";
import { failureIn } from "../_results/read.js";
import type { _AnyEnvelope } from "../_tables/types.js";
import { Success } from "./holds.js";
import { refusal } from "./refusals.js";
import { noteFailure, noteSuccess } from "./remember.js";
import { reportOutcome } from "./reporting.js";
import { MemoryStore } from "./stores.js";

interface Scope {
  conversation?: string | undefined;
}

interface Call extends Scope {
  /** What the model sent. Only a digest of it is kept. */
  arguments?: unknown;
}

interface FinishedCall extends Call {
  /** Overrules what the spec says of the tool. */
  idempotent?: boolean | undefined;
}

/**
 * Refuses a tool that tripped a guard, a write that may have happened, and a failing loop.
 *
 * Ask `check` before each call and tell `record` after it, both with the call's `arguments`.
 */
export class GuardMemory {
  readonly #store = new MemoryStore();

  /** The failure to answer a call with, or null if it may run. */
  check(tool: string, call: Call = {}): _AnyEnvelope | null {
    const state = this.#store.load(call.conversation ?? "");
    const refused = refusal(state, tool, call.arguments ?? undefined);
    if (!refused) return null;
    reportOutcome(tool, refused, call.arguments);
    return typed(refused);
  }

  /** Notes a call's result. Gives the failure to pass on, or null if there was none. */
  record(tool: string, result: unknown, call: FinishedCall = {}): _AnyEnvelope | null {
    const failure = result instanceof Success ? null : failureIn(result, tool);
    const [conversation, args] = [call.conversation ?? "", call.arguments ?? undefined];
    if (!failure) {
      const began = result instanceof Success ? result.began : Infinity;
      this.#store.change(conversation, (state) => noteSuccess(state, tool, began));
      return null;
    }
    const passedOn = this.#store.change(conversation, (state) =>
      noteFailure(state, tool, failure, args, call.idempotent, causesOf(result)),
    );
    return typed(passedOn);
  }

  /** Lifts every refusal of a tool in a conversation, or of every tool if none is named. */
  reset(tool?: string, { conversation = "" }: Scope = {}): void {
    if (tool === undefined) return this.#store.forget(conversation);
    const name = canonicalName(tool);
    this.#store.change(conversation, (state) => {
      for (const each of state.keys()) {
        if (each === name || possibleNames(each).includes(name)) state.delete(each);
      }
    });
  }
}
