/** Enforces guards on one call of an MCP server's tool. */

import { isObject, toJson } from "../_base/json-values.js";
import { type Diagnosis, envelopeOf } from "../_classify/diagnosis.js";
import { withWarning } from "../_envelope/effects.js";
import type { Envelope } from "../_envelope/roles.js";
import { ToolFailure } from "../_failures/failure.js";
import { failureOf } from "../_failures/lookup.js";
import { runAttempts } from "../_recovery/attempts.js";
import { Success } from "../_recovery/holds.js";
import { GuardMemory } from "../_recovery/memory.js";
import { Scope } from "../_recovery/scope.js";
import { requestOf } from "./mcp-context.js";

type Name = string | null | undefined;

export interface GuardOptions<Context> {
  /** Enforces guards. Give the same one to each of a server's tools. */
  memory?: GuardMemory | undefined;
  /** Names the caller, given the request's context. Over HTTP, `memory` needs it. */
  conversation?(context: Context): Name | PromiseLike<Name>;
}

/** Tells the memory how a call ended. */
export interface Recorder {
  worked(): void;
  /** Gives the failure to pass on. */
  failed(envelope: Envelope): Envelope;
  cancelled(): void;
}

const ABANDONED: Diagnosis = {
  kind: "transient",
  message: "The client stopped waiting for the call.",
  detail: "cancelled",
  effect: "unknown",
};

/** The recorder for a call that may run. Rejects with the refusal for one that may not. */
export async function admit<Context>(
  tool: string,
  call: Scope,
  context: Context,
  options: GuardOptions<Context> & { memory: GuardMemory },
): Promise<Recorder> {
  const [{ memory }, { idempotent }] = [options, call];
  const sent = {
    arguments: toJson(call.query()), // A copy, as the handler may change them.
    conversation: await callerOf(tool, context, options),
  };
  const refusal = memory.check(tool, sent);
  if (refusal) throw new ToolFailure(refusal);
  const success = new Success();

  function failed(envelope: Envelope): Envelope {
    const kept: unknown = memory.record(tool, failureOf(envelope), { ...sent, idempotent });
    return isObject(kept) ? kept : envelope;
  }

  return {
    failed,
    worked: () => memory.record(tool, success, sent),
    cancelled() {
      // A client that gave up on a write does not know its outcome, and may well send it again.
      const wasWriting = idempotent === false || (!idempotent && call.hasWritten());
      if (wasWriting) failed(withWarning(envelopeOf(ABANDONED)));
    },
  };
}

/** The conversation. Nameless callers are refused over HTTP, or they would share their blocks. */
async function callerOf<Context>(
  tool: string,
  context: Context,
  { conversation }: GuardOptions<Context>,
): Promise<string> {
  let name: Name;
  try {
    name = await conversation?.(context);
  } catch (error) {
    return refuse(tool, "The server's `conversation` failed: see its log.", error);
  }
  if (name || !requestOf(context).overHttp) return name ?? "";
  if (conversation) return refuse(tool, "The server's `conversation` gave no name.");
  return refuse(tool, "Over HTTP, mcpTool's `memory` also needs `conversation`.");
}

/** Fails as a call that was not run, so that it is reported as any other is. */
function refuse(tool: string, reason: string, cause?: unknown): Promise<never> {
  const message = `The tool was not run, as the server cannot tell who is calling. ${reason}`;
  const envelope = envelopeOf({ kind: "other", message, detail: "Unknown caller", effect: "none" });
  const fail = (): Promise<never> => Promise.reject(failureOf(envelope, cause));
  return runAttempts(new Scope({ tool, query: () => ({}) }), fail, { args: [] });
}
