# Uses every key that contract.json has a place for.
format: 1
name: full_errors
version: 1.2.3
description: Every key.
x-owner: {team: payments}

envelope:
  fields:
    failed: {role: flag, required: true}
    kind: {role: category, required: true, x-indexed: true}
    text: {role: message, required: true, minLength: 1}
    again: {role: retryable}
    effect: {role: effect}
    code: {role: code}
    facts: {role: details}
    instead: {role: alternatives}
    cut: {role: omitted}

categories:
  transient: {recovery: retry, status: 429}
  business: {recovery: reroute, description: A rule stopped it., x-paged: false}
  other: {fallback: true}

policy: {attempts: 4, undeclared: unsafe}

errors:
  OVER_CAP:
    category: business
    message: "Over {cap}"
    alternatives: [Ask]
    status: 402
    x-runbook: caps
    details:
      cap: {type: integer, minimum: 0, maximum: 9, required: true, examples: [5]}
      token: {type: string, sensitive: false, pattern: "^[a-z]+$", deprecated: true}
      lines:
        type: array
        maxItems: 3
        items: {additionalProperties: false, fields: {holder: {type: string, sensitive: true}}}
  GONE:
    category: transient
    effect: unknown
    deprecated: true
    matches:
      - {exception: shop.Gone, keep_message: true}
      - {http: 410, body: {/error/code: gone}}
      - {sqlstate: "40"}
      - {text: ^Gone, tool: "orders*", unflagged: true}

tools:
  orders.refund:
    idempotent: false
    idempotency_key: key
    aliases: [pay_back]
    check_with: [read_order]
    input: {type: object, properties: {key: {type: string}}}
    errors: [OVER_CAP, GONE]
    x-cost: 2
  read_order: {idempotent: true, opaque: true, output: {type: string}}

guards:
  cap: {tool: orders.refund, code: OVER_CAP, reason: A person decides.}
