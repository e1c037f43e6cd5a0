/** Counts the result of a call into a conversation's state: what it blocks, and what it lifts. */

import { mayHaveTakenEffect, withEffectOfCode } from "../_envelope/effects.js";
import { guardFor } from "../_envelope/guards.js";
import { policy } from "../_envelope/policy.js";
import type { Failure } from "../_envelope/repair.js";
import { asReworded } from "../_envelope/rewording.js";
import { type Envelope, byRole } from "../_envelope/roles.js";
import { canonicalName, idempotence } from "../_envelope/tools.js";
import { decide } from "../_results/decide.js";
import { POLICY } from "../_tables/contract.js";
import { MAX_IN_A_ROW } from "../_tables/decisions.js";
import { digestOf, liftsHolds } from "./holds.js";
import { block, routingOf, withoutRevision } from "./refusals.js";
import { ANY_ARGUMENTS, type Pause, type State, ToolState } from "./state.js";
import { dropOldest } from "./stores.js";

const LOOP = Math.max(POLICY.attempts, 2); // One failure is no loop, even where nothing is retried.
const MAX_HOLDS = 1_000;
const MAX_TOOLS = 1_000;

/** Notes a failed call, and gives the failure to pass on. `args` is undefined if not known. */
export function noteFailure(
  state: State,
  tool: string,
  failure: Failure,
  args: unknown,
  idempotent: boolean | undefined,
  causes: readonly unknown[],
): Envelope {
  const [name, { envelope }] = [canonicalName(tool), failure];
  const guard = guardFor(failure, tool);
  if (guard) {
    const memory = memoryOf(state, name);
    countCategory(memory, envelope);
    memory.refusal ??= block(name, envelope, guard.reason);
    return envelope;
  }
  if (args === undefined) return countTowardBlock(state, name, envelope);
  const [memory, digest] = [memoryOf(state, name), digestOf(args)];
  const settled = idempotence(tool, { arguments: args, stated: idempotent });
  const judged = asReworded(withEffectOfCode(envelope, settled), causes, settled);
  if (mayHaveTakenEffect(byRole(judged), settled)) {
    memory.holds.set(digest, { category: byRole(envelope).category, since: Date.now() });
    if (memory.holds.size > MAX_HOLDS) dropOldest(memory.holds);
  }
  const repeats = countRepeat(memory, digest, envelope);
  countInARow(memory, envelope);
  return repeats > POLICY.revisions ? withoutRevision(envelope) : envelope;
}

/** Notes a call that worked. */
export function noteSuccess(state: State, tool: string, began: number): void {
  const succeeded = canonicalName(tool);
  for (const [name, memory] of state) {
    memory.repeats.clear();
    const pause = memory.pauses.get(ANY_ARGUMENTS);
    memory.pauses.clear();
    if (pause && pause.until > Date.now()) memory.pauses.set(ANY_ARGUMENTS, pause);
    if (memory.holds.size > 0 && liftsHolds(succeeded, name)) {
      for (const [digest, { since }] of memory.holds) {
        if (since <= began) memory.holds.delete(digest);
      }
    }
    if (name === succeeded && !memory.refusal) {
      memory.failures.clear();
      endRow(memory);
    }
    if (memory.isEmpty) state.delete(name);
  }
}

function memoryOf(state: State, tool: string): ToolState {
  const known = state.get(tool);
  if (known) return known;
  // A model can invent names without end.
  if (state.size >= MAX_TOOLS) {
    const [least] = [...state].reduce((a, b) => (weight(b[1]) < weight(a[1]) ? b : a));
    state.delete(least);
  }
  const memory = new ToolState();
  state.set(tool, memory);
  return memory;
}

/** How much would be lost by forgetting a tool. */
function weight({ refusal, holds }: ToolState): number {
  if (refusal) return 2;
  return holds.size > 0 ? 1 : 0;
}

/** Pauses arguments that keep failing. Gives the number of their failures. */
function countRepeat(memory: ToolState, digest: string, envelope: Envelope): number {
  const count = (memory.repeats.get(digest) ?? 0) + 1;
  memory.repeats.set(digest, count);
  if (count >= LOOP) {
    memory.repeats.delete(digest);
    memory.pauses.set(digest, pauseAfter(count, envelope));
  }
  return count;
}

/** Pauses a tool that keeps failing. */
function countInARow(memory: ToolState, envelope: Envelope): void {
  const escalates = policy.category(byRole(envelope).category).recovery === "escalate";
  memory.inARow += 1;
  memory.escalatingInARow = escalates ? memory.escalatingInARow + 1 : 0;
  if (memory.inARow < MAX_IN_A_ROW && memory.escalatingInARow < LOOP) return;
  memory.repeats.clear();
  memory.pauses.clear(); // The new one outlasts them.
  memory.pauses.set(ANY_ARGUMENTS, pauseAfter(memory.inARow, envelope));
  endRow(memory);
}

function endRow(memory: ToolState): void {
  memory.inARow = 0;
  memory.escalatingInARow = 0;
}

function pauseAfter(failures: number, envelope: Envelope): Pause {
  return { until: Date.now() + POLICY.pause_ms, failures, routing: routingOf(envelope) };
}

/** Without arguments one call cannot be told from another, so failures count by category. */
function countTowardBlock(state: State, tool: string, envelope: Envelope): Envelope {
  const { category } = byRole(envelope);
  const revising = policy.category(category).recovery === "revise";
  if (!revising && decide(envelope, { tool }).action !== "escalate") return envelope;
  const memory = memoryOf(state, tool);
  const count = countCategory(memory, envelope);
  if (revising && count > POLICY.revisions) {
    memory.refusal ??= block(tool, envelope, `Its input was refused ${count} times.`);
    return withoutRevision(envelope);
  }
  if (!revising && count >= LOOP) {
    const reason = `It has failed ${count} times in a way that needs escalating.`;
    memory.refusal ??= block(tool, envelope, reason);
  }
  return envelope;
}

function countCategory({ failures }: ToolState, envelope: Envelope): number {
  const { category } = byRole(envelope);
  const count = (failures.get(category) ?? 0) + 1;
  failures.set(category, count);
  return count;
}
