/** Puts a tool handler of the MCP TypeScript SDK, 1.x or 2.x, on the contract. */

import { isObject, property, toJson } from "../_base/json-values.js";
import { CANCELLED, passesThrough } from "../_classify/causes.js";
import { type Diagnosis, envelopeOf } from "../_classify/diagnosis.js";
import { withUnknownEffect, withWarning } from "../_envelope/effects.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import type { Envelope } from "../_envelope/roles.js";
import { idempotence } from "../_envelope/tools.js";
import { ToolFailure } from "../_failures/failure.js";
import { failureOf } from "../_failures/lookup.js";
import { runAttempts } from "../_recovery/attempts.js";
import { GuardMemory } from "../_recovery/memory.js";
import { Scope } from "../_recovery/scope.js";
import { dumps } from "../_results/dumps.js";
import { type McpFailure, mcpFailure } from "../_results/providers.js";
import { requestOf, watchQuestions, watched } from "./mcp-context.js";

type Last<Args extends unknown[]> = Args extends [...unknown[], infer Context] ? Context : unknown;
type Name = string | null | undefined;

interface Options<Context> {
  /** Overrules what the spec says of the tool. */
  idempotent?: boolean | undefined;
  /** The annotations that the tool is registered with. They count where the spec is silent. */
  annotations?: object | undefined;
  /** Enforces guards. Give the same one to each of a server's tools. */
  memory?: GuardMemory | undefined;
  /** Names the caller, given the request's context. Over HTTP, `memory` needs it. */
  conversation?(context: Context): Name | PromiseLike<Name>;
  /** The server, if the handler asks the user through its `elicitInput`. */
  server?: object | undefined;
}

const ABANDONED: Diagnosis = {
  kind: "transient",
  message: "The client stopped waiting for the call.",
  detail: "cancelled",
  effect: "unknown",
};

/**
 * A handler that retries as `recover` does, and answers every failure with its envelope.
 *
 *     server.registerTool("search_orders", config, mcpTool("search_orders", async (args) => ...));
 */
export function mcpTool<Args extends unknown[], Result>(
  tool: string,
  handler: (...args: Args) => Result | PromiseLike<Result>,
  options: Options<Last<Args>> = {},
): (...args: Args) => Promise<Result | McpFailure> {
  const { idempotent: stated, annotations: hints, memory, server } = options;
  if (options.conversation && !memory) throw new TypeError("mcpTool: conversation needs a memory");
  if (server) watchQuestions(server);
  // A key makes a call safe to repeat, but a repeat of its caller may bring a new key.
  const isWrite = idempotence(tool, { stated, hints }) === false;

  async function call(args: Args): Promise<Result> {
    // The SDK's context comes last, and alone if the tool takes no input.
    const [inputs, context] = [args.slice(0, -1), args.at(-1)];
    const [input = {}] = inputs;
    const { signals, hasAnswers } = requestOf(context);
    const isCancelled = (): boolean => signals.some((each) => each.aborted);
    const idempotent = idempotence(tool, { arguments: input, stated, hints });
    const scope = new Scope({ tool, query: () => input, idempotent, isWrite, signals });
    if (hasAnswers) scope.noteQuestion();
    // The memory must see the arguments as they were sent, and a handler may change them.
    const asked = memory && {
      arguments: toJson(input),
      conversation: await callerOf(tool, context as Last<Args>, options),
    };
    const refusal = memory?.check(tool, asked);
    if (refusal) throw new ToolFailure(refusal);
    const lastWord = (envelope: Envelope): Envelope => {
      const kept: unknown = memory?.record(tool, failureOf(envelope), { ...asked, idempotent });
      return isObject(kept) ? kept : envelope;
    };
    const given = [...inputs, watched(context, scope)] as Args;

    async function attempt(): Promise<Result> {
      try {
        return await handler(...given);
      } catch (error) {
        if (isCancelled() || !passesThrough(error)) throw error;
        // The handler aborted something of its own, and the client still waits for an answer.
        throw failureOf(withUnknownEffect(envelopeOf(CANCELLED)), error);
      }
    }

    try {
      const result = await runAttempts(scope, attempt, { args: inputs, lastWord });
      if (property(result, "resultType") !== "input_required") memory?.record(tool, null, asked);
      return result;
    } catch (error) {
      // A client that gave up on a write does not know its outcome, and may well send it again.
      const wasWriting = idempotent === false || (!idempotent && scope.hasWritten());
      if (wasWriting && isCancelled()) lastWord(withWarning(envelopeOf(ABANDONED)));
      throw error;
    }
  }

  return async (...args) => {
    try {
      return await call(args);
    } catch (error) {
      if (attachedEnvelope(error)) return mcpFailure(dumps(error));
      throw error;
    }
  };
}

/** The conversation. Nameless callers are refused over HTTP, or they would share their blocks. */
async function callerOf<Context>(
  tool: string,
  context: Context,
  { conversation }: Options<Context>,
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
