// Makes the calls that it reads from standard input, and prints their results.
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const runtime = await import(pathToFileURL(process.argv[2]));
const functions = {
  ...runtime,
  isValid(text) {
    let payload;
    try {
      payload = JSON.parse(text);
    } catch {
      return false;
    }
    return runtime.validate(payload).length === 0;
  },
  classifyFields(fields, options) {
    const metadata = fields.metadata && new Map();
    return runtime.classify(Object.assign(new Error(), fields, { metadata }), options);
  },
  remember(tool, results) {
    const memory = new runtime.GuardMemory();
    return results.map((result) => [memory.record(tool, result), memory.check(tool)]);
  },
  async recovered(outcomes, options) {
    const attempt = runtime.recover(options)(() => outcomes.shift());
    const outcome = await runtime.noWaiting(() => attempt({ id: 7 })).catch((e) => e.envelope);
    return [outcome, outcomes.length];
  },
};

console.warn = () => {};
const results = [];
for (const [name, ...args] of await json(process.stdin)) {
  results.push(await functions[name](...args));
}
console.log(JSON.stringify(results));
