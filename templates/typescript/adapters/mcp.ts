/** Puts a tool handler of the MCP TypeScript SDK, 1.x or 2.x, on the contract. */

import { isArray, property } from "../_base/json-values.js";
import { CANCELLED, passesThrough } from "../_classify/causes.js";
import { envelopeOf } from "../_classify/diagnosis.js";
import { withUnknownEffect } from "../_envelope/effects.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { idempotence } from "../_envelope/tools.js";
import { failureOf } from "../_failures/lookup.js";
import { runAttempts } from "../_recovery/attempts.js";
import { Scope } from "../_recovery/scope.js";
import { dumps } from "../_results/dumps.js";
import { type McpFailure, mcpFailure } from "../_results/providers.js";
import { requestOf, watchQuestions, watched } from "./mcp-context.js";
import { type GuardOptions, type Recorder, admit } from "./mcp-guards.js";

type Last<Args extends unknown[]> = Args extends [...unknown[], infer Context] ? Context : unknown;

interface Options<Context> extends GuardOptions<Context> {
  /** Overrules what the spec says of the tool. */
  idempotent?: boolean | undefined;
  /** The annotations that the tool is registered with. They count where the spec is silent. */
  annotations?: object | undefined;
  /** The server, if the handler asks the user through its `elicitInput`. */
  server?: object | undefined;
}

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

  return async (...args) => {
    // The SDK's context comes last, and alone if the tool takes no input.
    const [inputs, context] = [args.slice(0, -1), args.at(-1) as Last<Args>];
    const [input = {}] = inputs;
    const { signals, hasAnswers } = requestOf(context);
    const isCancelled = (): boolean => signals.some((each) => each.aborted);
    const idempotent = idempotence(tool, { arguments: input, stated, hints });
    const call = new Scope({ tool, query: () => input, idempotent, isWrite, signals });
    if (hasAnswers) call.noteQuestion();
    const given = (signals.length > 0 ? [...inputs, watched(context, call)] : args) as Args;
    let returned: Result | undefined;
    let guards: Recorder | undefined;

    async function attempt(): Promise<Result> {
      returned = undefined;
      try {
        returned = await handler(...given);
        return returned;
      } catch (error) {
        if (isCancelled() || !passesThrough(error)) throw error;
        // The handler aborted something of its own, and the client still waits for an answer.
        throw failureOf(withUnknownEffect(envelopeOf(CANCELLED)), error);
      }
    }

    try {
      guards = memory && (await admit(tool, call, context, { ...options, memory }));
      const result = await runAttempts(call, attempt, { args: inputs, lastWord: guards?.failed });
      if (property(result, "resultType") !== "input_required") guards?.worked();
      return result;
    } catch (error) {
      if (attachedEnvelope(error)) return failedResult(error, returned);
      if (isCancelled()) guards?.cancelled();
      throw error;
    }
  };
}

/** The result for a failure, with the `_meta` and any content but text that the handler returned. */
function failedResult(failure: unknown, returned: unknown): McpFailure {
  const result = mcpFailure(dumps(failure));
  const blocks = property(returned, "content");
  for (const block of isArray(blocks) ? blocks : []) {
    const type = property(block, "type");
    if (typeof type === "string" && type !== "text") (result.content as unknown[]).push(block);
  }
  const meta = property(returned, "_meta");
  return meta ? Object.assign(result, { _meta: meta }) : result;
}
