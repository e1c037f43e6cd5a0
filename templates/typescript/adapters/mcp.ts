/** Puts a tool handler of the MCP TypeScript SDK, 1.x or 2.x, on the contract. */

import { property } from "../_base/json-values.js";
import { CANCELLED, passesThrough } from "../_classify/causes.js";
import { envelopeOf } from "../_classify/diagnosis.js";
import { attachedEnvelope } from "../_envelope/raised.js";
import { Attempts } from "../_recovery/attempts.js";
import { dumps } from "../_results/dumps.js";
import { type McpFailure, mcpFailure } from "../_results/providers.js";

/**
 * A handler that retries as `recover` does, and answers every failure with its envelope.
 *
 *     server.registerTool("search_orders", config, mcpTool("search_orders", async (args) => ...));
 *
 * `idempotent` overrules what the spec says of the tool.
 */
export function mcpTool<Args extends unknown[], Result>(
  tool: string,
  handler: (...args: Args) => Result | PromiseLike<Result>,
  options: { idempotent?: boolean | undefined } = {},
): (...args: Args) => Promise<Result | McpFailure> {
  return async (...args) => {
    // The SDK's context comes last, and alone if the tool takes no input.
    const context = args.at(-1);
    const signal = property(context, "mcpReq", "signal") ?? property(context, "signal");
    const signals = signal instanceof AbortSignal ? [signal] : [];
    const query = (): unknown => (args.length > 1 ? args[0] : {});
    const { idempotent } = options;
    const attempts = new Attempts({ tool, idempotent, signals, query, repeatable: true });
    try {
      return await attempts.run(() => handler(...args));
    } catch (error) {
      if (attachedEnvelope(error)) return mcpFailure(dumps(error));
      if (signals.some((each) => each.aborted) || !passesThrough(error)) throw error;
      // The handler aborted something of its own, and the client still waits for an answer.
      return mcpFailure(dumps(attempts.withContext(envelopeOf(CANCELLED))));
    }
  };
}
