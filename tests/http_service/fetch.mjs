// Prints the envelope that a refund of 900 cents gives, as the compiled package reads it.
import { pathToFileURL } from "node:url";

const [folder, url] = process.argv.slice(2);
const { fromResponse } = await import(pathToFileURL(`${folder}/index.js`));

const headers = { "Content-Type": "application/json" };
const response = await fetch(url, { method: "POST", headers, body: '{"amount_cents": 900}' });
console.log(JSON.stringify(await fromResponse(response)));
