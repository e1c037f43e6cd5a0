// Makes the calls of a job with a TypeScript client, as client.py does with the Python one.
// Version 1 of the SDK speaks `initialize`, and version 2 is used for the later protocol.
import { readFileSync } from "node:fs";

const job = JSON.parse(readFileSync(0, "utf8"));
const v1 = "@modelcontextprotocol/sdk";
const v2 = "@modelcontextprotocol/client";
const { Client } = await import(job.modern ? v2 : `${v1}/client/index.js`);
const { StdioClientTransport } = await import(job.modern ? `${v2}/stdio` : `${v1}/client/stdio.js`);
const types = job.modern ? undefined : await import(`${v1}/types.js`);

const client = new Client(
  { name: "tests", version: "1" },
  {
    capabilities: { sampling: {}, elicitation: {} },
    ...(job.modern && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  },
);
client.setRequestHandler(types?.CreateMessageRequestSchema ?? "sampling/createMessage", () => ({
  role: "assistant",
  model: "scripted",
  content: { type: "text", text: "A sampled reply" },
}));
client.setRequestHandler(types?.ElicitRequestSchema ?? "elicitation/create", () => ({
  action: "accept",
  content: { name: "Elicited" },
}));

const [command, ...args] = job.server;
await client.connect(new StdioClientTransport({ command, args }));
await client.listTools(); // From here on, the client checks results against the output schemas.
const results = {};
for (const [label, [name, input]] of Object.entries(job.calls)) {
  const progress = [];
  const abort = new AbortController();
  const onprogress = (report) => {
    progress.push(report.progress);
    if (label === "cancelled") abort.abort();
  };
  const options = { onprogress, signal: abort.signal };
  const request = { name, arguments: input };
  const call = job.modern ? client.callTool(request, options) : client.callTool(request, undefined, options);
  const result = await call.catch((error) => {
    if (!abort.signal.aborted) throw error;
  });
  results[label] = { ...result, progress };
}
await client.close();
console.log(JSON.stringify(results));
