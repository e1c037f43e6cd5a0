/**
 * Which declared tool a name stands for, and whether a call of it is idempotent.
 *
 * Frameworks put prefixes on a tool's name, and functions spell it in camel case. Such a name may be
 * another tool altogether, so it takes on what adds caution and nothing that makes a repeat safe.
 */

import { entries, get, isObject } from "../_base/json-values.js";
import type { Tool } from "../_base/rows.js";
import { loose } from "../_base/text.js";
import { POLICY, TOOLS, TOOL_NAMES } from "../_tables/contract.js";
import { HINTS } from "../_tables/decisions.js";

/** What is known of one call of a tool, beside its name. */
export interface Evidence {
  /** By name. They may hold an idempotency key. */
  readonly arguments?: unknown;
  /** What the caller says, which overrules all else. */
  readonly stated?: boolean | undefined;
  /** The tool's MCP annotations. */
  readonly hints?: unknown;
}

const LONGEST_NAME = [...TOOL_NAMES.keys()].reduce((most, name) => Math.max(most, name.length), 0);

/** The declared tool that a name certainly stands for. */
export function declaredName(tool: string | undefined): string | undefined {
  if (!tool) return undefined;
  return TOOL_NAMES.get(tool) ?? TOOL_NAMES.get(tool.replace(/^mcp__.*?__/s, ""));
}

/** One name for all the certain names of a tool. */
export function canonicalName(tool: string): string {
  return declaredName(tool) ?? tool;
}

/** The declared tools that a name may stand for: the certain one, or those that it ends in. */
export function possibleNames(tool: string | undefined): string[] {
  const certain = declaredName(tool);
  if (certain !== undefined) return [certain];
  const snakeCase = (tool ?? "").replace(/(?<=[a-z0-9])[A-Z]/g, (hump) => `_${hump.toLowerCase()}`);
  const tails = [tool ?? "", snakeCase].map((each) => `_${each}`.slice(-LONGEST_NAME - 2));
  const found = tails.flatMap((tail) => [...tail.matchAll(/[^\p{L}\p{N}](?=(.*))/gsu)]);
  const endings = found.map(([, ending]) => ending ?? "");
  return [...new Set(endings.flatMap((ending) => TOOL_NAMES.get(ending) ?? []))];
}

/** Whether the spec says that a tool's unflagged results are always data. */
export function isOpaque(tool: string | undefined): boolean {
  return certainRow(tool)?.opaque ?? false;
}

/** The declared tools that show whether a call of this one took effect. */
export function checkWith(tool: string | undefined): string[] {
  return possibleNames(tool).flatMap((name) => TOOLS.get(name)?.check_with ?? []);
}

/** The argument that makes a call idempotent, for a tool that is not so without it. */
function keyArgument(tool: string | undefined): string | undefined {
  const row = certainRow(tool);
  return row?.idempotent ? undefined : (row?.idempotency_key ?? undefined);
}

/**
 * Whether a call is idempotent, or undefined if nothing says.
 *
 * The first that speaks wins: what the caller stated, the spec, the tool's MCP hints, and the
 * spec's policy for undeclared tools.
 */
export function idempotence(tool: string | undefined, call: Evidence = {}): boolean | undefined {
  const undeclared = tool && POLICY.undeclared === "unsafe" ? false : undefined;
  return call.stated ?? bySpec(tool, call.arguments) ?? byHints(call.hints) ?? undeclared;
}

function bySpec(tool: string | undefined, given?: unknown): boolean | undefined {
  const [row, key] = [certainRow(tool), keyArgument(tool)];
  if (key !== undefined) return isObject(given) && (get(given, key) ?? "") !== "";
  if (row) return row.idempotent ?? undefined;
  return possibleNames(tool).some((name) => bySpec(name) === false) ? false : undefined;
}

/** As in MCP, a tool that gives any hint is not idempotent unless one says that it is. */
function byHints(hints: unknown): boolean | undefined {
  const said = entries(isObject(hints) ? hints : {}).flatMap(([key, value]) => {
    const makesSafe = HINTS.get(loose(key).replace(/hint$/, ""));
    return makesSafe === undefined || value === null ? [] : [makesSafe && value === true];
  });
  return said.length > 0 ? said.includes(true) : undefined;
}

function certainRow(tool: string | undefined): Tool | undefined {
  return TOOLS.get(declaredName(tool) ?? "");
}
