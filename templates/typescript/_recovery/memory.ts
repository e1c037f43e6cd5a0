/** Remembers which tools are blocked in which conversation, and why. */

import { guardFor } from "../_envelope/guards.js";
import { policy } from "../_envelope/policy.js";
import { type Failure, amended, asFallback, repair, withoutRetry } from "../_envelope/repair.js";
import { type Envelope, byRole, typed, wire } from "../_envelope/roles.js";
import { decideFor } from "../_results/decide.js";
import { failureIn } from "../_results/read.js";
import { POLICY, ROLES } from "../_tables/contract.js";
import type { _AnyEnvelope } from "../_tables/types.js";

/** What is remembered of one tool in one conversation. */
interface Memory {
  /** By category. */
  readonly failures: Map<string, number>;
  refusal?: Envelope;
}

interface Scope {
  conversation?: string | undefined;
  arguments?: unknown;
  idempotent?: boolean | undefined;
}

/**
 * Blocks a tool once it trips a guard, or keeps failing in a way that was escalated.
 *
 * Ask `check` before each call and tell `record` after it.
 */
export class GuardMemory {
  readonly #conversations = new Map<string, Map<string, Memory>>();

  /** The failure to answer with if the tool is blocked, or null if it may run. */
  check(tool: string, { conversation = "" }: Scope = {}): _AnyEnvelope | null {
    const refusal = this.#conversations.get(conversation)?.get(tool)?.refusal;
    if (!refusal) return null;
    return typed(repair(refusal).envelope);
  }

  /** Notes a call's result. Gives the failure to pass on, or null if there was none. */
  record(tool: string, result: unknown, { conversation = "" }: Scope = {}): _AnyEnvelope | null {
    const failure = failureIn(result);
    const tools = this.#conversations.get(conversation) ?? new Map<string, Memory>();
    const memory = tools.get(tool) ?? { failures: new Map<string, number>() };
    if (!failure) {
      if (!memory.refusal) this.reset(tool, { conversation });
      return null;
    }
    const envelope = remember(memory, tool, failure);
    if (memory.failures.size > 0) this.#conversations.set(conversation, tools.set(tool, memory));
    return typed(envelope);
  }

  /** Unblocks a tool in a conversation, or every tool if none is named. */
  reset(tool?: string, { conversation = "" }: Scope = {}): void {
    const tools = this.#conversations.get(conversation);
    if (tool !== undefined) tools?.delete(tool);
    if (tool === undefined || tools?.size === 0) this.#conversations.delete(conversation);
  }
}

/** Counts a failure, and gives the envelope to pass on. */
function remember(memory: Memory, tool: string, failure: Failure): Envelope {
  let { envelope } = failure;
  const { category } = byRole(envelope);
  const revising = policy.category(category).recovery === "revise";
  if (!revising && decideFor(failure, tool).action !== "escalate") return envelope;
  const count = (memory.failures.get(category) ?? 0) + 1;
  memory.failures.set(category, count);
  let reason = guardFor(failure, tool)?.reason;
  if (!reason && revising && count > POLICY.revisions) {
    reason = `Its input was refused ${count} times.`;
    envelope = escalated(envelope);
  } else if (!reason && !revising && count >= Math.max(POLICY.attempts, 2)) {
    reason = `It has failed ${count} times in a way that needs escalating.`;
  }
  if (reason)
    memory.refusal ??= refusal(envelope, `${tool} is blocked, and was not run. ${reason}`);
  return envelope;
}

/** A failure that no longer asks for a revision. */
function escalated(envelope: Envelope): Envelope {
  const { category, attempts = 1 } = byRole(envelope);
  if (policy.category(category).recovery !== "revise") return envelope;
  if (ROLES.attempts === undefined) return asFallback(envelope);
  return amended(envelope, { attempts: Math.max(attempts, POLICY.revisions + 1) });
}

/** Only the routing of the failure is kept, so that none of its data is stored. */
function refusal(envelope: Envelope, message: string): Envelope {
  const known = byRole(envelope);
  const kept = wire({
    flag: true,
    category: known.category,
    retryable: false,
    message: `${message} Do not call it again: escalate to a person.`,
    category_detail: known.code,
    effect: "none",
    alternatives: known.alternatives,
  });
  return withoutRetry(escalated(repair(kept).envelope));
}
