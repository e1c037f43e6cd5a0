// Makes the calls of a job with a TypeScript client, and prints the results: `client.mjs 1|2`.
import { readFileSync } from "node:fs";

const sdk = process.argv[2] === "1" ? "@modelcontextprotocol/sdk/client" : "@modelcontextprotocol/client";
const { Client } = await import(process.argv[2] === "1" ? `${sdk}/index.js` : sdk);
const { StdioClientTransport } = await import(`${sdk}/${process.argv[2] === "1" ? "stdio.js" : "stdio"}`);

const job = JSON.parse(readFileSync(0, "utf8"));
const [command, ...args] = job.server;
const client = new Client({ name: "tests", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.listTools(); // From here on, the client checks results against the output schemas.
const results = {};
for (const [label, [name, input]] of Object.entries(job.calls)) {
  results[label] = await client
    .callTool({ name, arguments: input })
    .catch((error) => ({ protocolError: error.code, message: error.message }));
}
await client.close();
console.log(JSON.stringify(results));
