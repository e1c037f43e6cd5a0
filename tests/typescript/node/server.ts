// An MCP server on standard input and output. Its argument is the SDK's major version.
import { McpServer as Server1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport as Stdio1 } from "@modelcontextprotocol/sdk/server/stdio.js";
import { UrlElicitationRequiredError as SignIn1 } from "@modelcontextprotocol/sdk/types.js";
import {
  McpServer as Server2,
  UrlElicitationRequiredError as SignIn2,
} from "@modelcontextprotocol/server";
import { StdioServerTransport as Stdio2 } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

import { RateLimited, RefundOverCap, mcpTool, noWaiting } from "./orders/index.js";

const isFirst = process.argv[2] === "1";
const refund = {
  inputSchema: z.object({ amount_cents: z.number() }),
  outputSchema: z.object({ refunded: z.number() }),
};
const overCap = (amountCents: number) =>
  new RefundOverCap({
    amountCents,
    capCents: 500,
    cardHolder: "FAKE NAME",
    partialResults: ["😀"],
  });
/** That of a refund of 13 cents breaks the output schema. */
const receipt = (cents: number) => ({ refunded: cents === 13 ? "all" : cents });
let limits = 2;

const others: Record<string, () => unknown> = {
  search_orders() {
    if (limits-- > 0) throw new RateLimited({ service: "stock" });
    return { content: [{ type: "text", text: "[]" }] };
  },
  limited: () => Promise.reject(new RateLimited({ service: "stock" })),
  returned: () => overCap(900).envelope,
  crash: () => Promise.reject(new Error("FAKE123")),
  aborted: () => AbortSignal.abort().throwIfAborted(),
  sign_in() {
    const visit = { message: "Sign in", url: "http://127.0.0.1/", elicitationId: "1" };
    throw new (isFirst ? SignIn1 : SignIn2)([{ mode: "url", ...visit }]);
  },
};
const handlers = Object.entries(others).map(
  ([name, f]) => [name, mcpTool(name, f as () => never)] as const,
);

// Written out for each version, so that tsc checks the wrapper against each one's types.
if (isFirst) {
  const server = new Server1({ name: "orders", version: "1" });
  server.registerTool(
    "process_refund",
    refund,
    mcpTool("process_refund", async ({ amount_cents }) => {
      if (amount_cents > 500) throw overCap(amount_cents);
      return { content: [{ type: "text", text: "Done" }], structuredContent: receipt(amount_cents) };
    }),
  );
  for (const [name, handler] of handlers) server.registerTool(name, {}, handler);
  await server.connect(new Stdio1());
} else {
  const server = new Server2({ name: "orders", version: "2" });
  server.registerTool(
    "process_refund",
    refund,
    mcpTool("process_refund", async ({ amount_cents: cents }) => {
      if (cents > 500) throw overCap(cents);
      return { content: [{ type: "text", text: "Sent" }], structuredContent: receipt(cents) };
    }),
  );
  for (const [name, handler] of handlers) server.registerTool(name, {}, handler);
  await server.connect(new Stdio2());
}
console.warn = console.error = () => {};
void noWaiting(() => new Promise(() => {}));
