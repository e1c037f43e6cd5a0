// Starts a server, makes the calls that it is given, and prints what the runtime makes of each.
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { json } from "node:stream/consumers";

import { decide, read } from "./orders/index.js";

interface Job {
  server: { command: string; args: string[] };
  calls: [tool: string, input: Record<string, unknown>][];
}

const { server, calls } = (await json(process.stdin)) as Job;
const identity = { name: "tests", version: "1" };
const client = process.argv[2] === "1" ? new Client1(identity) : new Client2(identity);
if (client instanceof Client1) await client.connect(new Stdio1(server));
else await client.connect(new Stdio2(server));
await client.listTools();

const outcomes = [];
for (const [tool, input] of calls) {
  const result = await client.callTool({ name: tool, arguments: input }).catch((e: unknown) => e);
  const thrown = result instanceof Error ? Reflect.get(result, "code") : null;
  outcomes.push({ ...read(result), action: decide(result, { tool }).action, thrown });
}
await client.close();
console.log(JSON.stringify(outcomes));
