# Names and text that mean something to JavaScript, in a closed envelope that requires a code.
format: 1
name: awkward_errors
description: "Ends a comment */ and a line \u2028 with `${x}`"

envelope:
  name: Record
  additionalProperties: false
  fields:
    __proto__: {role: category, required: true, description: "@ts-expect-error"}
    constructor: {role: message, required: true}
    toString: {role: code, required: true}
    valueOf: {role: details}
    "0": {role: attempts}
    cause: {type: string, pattern: '^(?<x>a)(?<x>[(?<y>])$', deprecated: true}

categories:
  __proto__: {recovery: retry, retryable: true, covers: [transient]}
  "it's */ \"odd\"": {recovery: escalate, fallback: true, description: "a\n\n// @ts-ignore"}

errors:
  ERROR: {category: __proto__, fallback: true}
  PROMISE: {category: "it's */ \"odd\"", fallback: true, deprecated: true}
  OBJECT: {category: __proto__, matches: [{exception: RangeError}]}
  READING: {category: __proto__, message: "a\u2028b $& {{}}"}
  größe: {category: __proto__}
  MAP:
    category: __proto__
    message: "{__proto__} and {cause}"
    details:
      __proto__: {type: string, required: true}
      cause: {type: integer, required: true}
      0th: {type: [boolean, "null"]}
      hasOwnProperty: {enum: [{__proto__: 1}, [-1.5], null]}

tools:
  read_file: {opaque: true}
  __proto__:
    idempotent: true
    input:
      type: object
      properties:
        tree: {$ref: "#/$defs/tree"}
        loop: {$ref: "#/$defs/loop"}
        pair: {prefixItems: [{type: string}, {type: [integer, "null"]}], items: false, minItems: 1}
        counts: {type: object, additionalProperties: {type: integer}}
        either: {oneOf: [{const: a}, {type: array, items: {enum: [1, 2]}}]}
        both: {allOf: [{required: [a]}, {properties: {b: {type: string}}}]}
        open: {properties: {a: {type: string}}, additionalProperties: {type: integer}}
        other: {not: {type: string}}
      $defs:
        tree:
          type: object
          properties:
            children: {type: array, items: {$ref: "#/$defs/tree"}}
        loop: {anyOf: [{type: string}, {$ref: "#/$defs/loop"}]}
