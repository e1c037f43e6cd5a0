// Answers each call on standard input with the compiled package whose folder is the argument.
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const runtime = await import(pathToFileURL(`${process.argv[2]}/index.js`));

const adapted = {
  validate: (payload) => [...new Set(runtime.validate(payload).map((x) => x.path.join("/")))].sort(),
  decide(...args) {
    const { action, waitMs, reason } = runtime.decide(...args);
    return { action, wait_ms: waitMs, reason };
  },
  construct: (name, ...args) => new runtime[name](...args).envelope,
  remember(...steps) {
    const memory = new runtime.GuardMemory();
    return steps.map((step) => memory[step.call](...argumentsOf(step)));
  },
  async recover(script) {
    const runs = new Map();
    const outcome = await runtime
      .noWaiting(() => scripted(script, runs))
      .then(
        (result) => ({ result }),
        (error) => ({ failure: error.envelope }),
      );
    return { runs: Object.fromEntries(runs), ...outcome };
  },

  // These two are for the tests of TypeScript alone.
  is_valid(json) {
    let payload;
    try {
      payload = JSON.parse(json);
    } catch {
      return false;
    }
    return runtime.validate(payload).length === 0;
  },
  classify_fields(fields, options) {
    const metadata = fields.metadata && new Map();
    return runtime.classify(Object.assign(new Error(), fields, { metadata }), options);
  },
};

/** Calls a tool under `recover`. Its attempts go as the script says, and the last repeats. */
function scripted({ tool, idempotent, attempts, arguments: given = {} }, runs) {
  async function work() {
    const made = runs.get(tool) ?? 0;
    const attempt = attempts[made] ?? attempts.at(-1);
    runs.set(tool, made + 1);
    try {
      for (const inner of attempt.first ?? []) await scripted(inner, runs);
    } catch (cause) {
      throw "reword" in attempt ? Object.assign(failureOf(attempt.reword), { cause }) : cause;
    }
    if ("raise" in attempt) throw failureOf(attempt.raise);
    return attempt.return ?? null;
  }

  return runtime.recover({ tool, idempotent: idempotent ?? undefined })(work)(given);
}

function failureOf(given) {
  if (given === "timeout") return new DOMException("Timed out", "TimeoutError");
  if (typeof given === "number") return new runtime.ToolFailure(runtime.classifyHttp(given, {}));
  return new runtime[given.call](...argumentsOf(given));
}

function camelCase(name) {
  return name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

function argumentsOf({ args = [], options }) {
  if (!options) return args;
  const named = Object.entries(options).map(([name, value]) => [camelCase(name), value ?? undefined]);
  return [...args, Object.fromEntries(named)];
}

console.warn = console.error = () => {};
for (const line of (await text(process.stdin)).split("\n").filter(Boolean)) {
  const call = JSON.parse(line);
  const run = adapted[call.call] ?? runtime[camelCase(call.call)];
  console.log(JSON.stringify((await run(...argumentsOf(call))) ?? null));
}
