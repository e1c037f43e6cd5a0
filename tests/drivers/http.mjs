// Answers each line with the compiled package whose folder is the argument: an envelope with its
// response, and a response, as [status, headers, body], with its envelope.
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { fromResponse, toHttp } = await import(pathToFileURL(`${process.argv[2]}/index.js`));

async function answer(given) {
  if (Array.isArray(given)) {
    const [status, headers, body] = given;
    const response = new Response(body, { status, headers });
    const envelope = await fromResponse(response);
    return response.bodyUsed ? "the body was consumed" : envelope;
  }
  const response = toHttp(given);
  return [response.status, Object.fromEntries(response.headers), await response.text()];
}

for (const line of (await text(process.stdin)).split("\n").filter(Boolean)) {
  console.log(JSON.stringify(await answer(JSON.parse(line))));
}
