"""Compiles generated TypeScript, and calls it."""

import json
from pathlib import Path

from support import ROOT, run

TSC = ROOT / "node_modules" / ".bin" / "tsc"
NODE_SOURCES = Path(__file__).parent / "node"
STRICT = dict.fromkeys(
    [
        *("strict", "exactOptionalPropertyTypes", "noUncheckedIndexedAccess", "noImplicitOverride"),
        *("noPropertyAccessFromIndexSignature", "noImplicitReturns", "noFallthroughCasesInSwitch"),
        *("noUnusedLocals", "noUnusedParameters", "verbatimModuleSyntax", "erasableSyntaxOnly"),
    ],
    True,
)
WEB = {"lib": ["ES2022", "DOM"], "types": []}
NODE = {"lib": ["ES2022"], "types": ["node"]}


def tsc(folder, **options):
    """Compiles a folder's TypeScript in place. Any complaint fails the test."""
    settings = {**STRICT, **WEB, "target": "ES2022", "module": "NodeNext", "skipLibCheck": True}
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": settings | options}))
    run(TSC, "--project", folder)


def call(package, calls):
    """The results of calls to a compiled package, each given as a name and its arguments."""
    driver = NODE_SOURCES / "driver.mjs"
    return json.loads(run("node", driver, package / "index.js", input=json.dumps(calls)))
