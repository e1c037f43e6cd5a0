import { Client as Client2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport as Link1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as Server1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { InMemoryTransport as Link2, McpServer as Server2 } from "@modelcontextprotocol/server";
import assert from "node:assert/strict";
import { test } from "node:test";

import { TransientFailure, classify, mcpTool } from "./orders/index.js";
import { includes, logged, rejection } from "./support.js";

type Handler = (context: object) => Promise<{ content: { type: "text"; text: string }[] }>;
const identity = { name: "tests", version: "1" };

/** For each version: serves one tool, and gives a call to it that times out. */
const versions = {
  async "1.x"(handler: Handler) {
    const [server, client] = [new Server1(identity), new Client1(identity)];
    const [near, far] = Link1.createLinkedPair();
    server.registerTool("slow", {}, handler);
    await Promise.all([server.connect(far), client.connect(near)]);
    return client.callTool({ name: "slow" }, undefined, { timeout: 20 });
  },
  async "2.x"(handler: Handler) {
    const [server, client] = [new Server2(identity), new Client2(identity)];
    const [near, far] = Link2.createLinkedPair();
    server.registerTool("slow", {}, handler);
    await Promise.all([server.connect(far), client.connect(near)]);
    return client.callTool({ name: "slow" }, { timeout: 20 });
  },
};

for (const [version, timedOut] of Object.entries(versions)) {
  test(`${version}: a client's timeout is transient, and ends the server's retries`, async (t) => {
    logged(t);
    const attempt = t.mock.fn((_: object) => {
      throw new TransientFailure("Slow", { retryAfterMs: 20_000 });
    });
    const handler = t.mock.fn(mcpTool("slow", attempt));
    const error = await rejection(timedOut(handler));
    includes(classify(error), { errorCategory: "transient", effect: "unknown" });
    await rejection(Promise.resolve(handler.mock.calls[0]?.result));
    assert.equal(attempt.mock.callCount(), 1);
  });
}
