# Shares no wire name and no category with the starter, and uses awkward names and text.
format: 1
name: parcel_faults
version: "2.1"
description: 'Faults of the parcel service. C:\Users a/*/b """ says "hi" <b>&</b> | `x`'

envelope:
  name: Fault
  fields:
    failed: {role: flag, required: true}
    class: {role: category, required: true, description: What kind of fault this is.}
    try-again: {role: retryable, required: true}
    text: {role: message, required: true, minLength: 1, maxLength: 300}
    subclass: {role: category_detail}
    id: {role: code}
    wait-ms: {role: retry_after_ms}
    changed: {role: effect}
    tries: {role: attempts}
    facts: {role: details}
    instead: {role: alternatives}
    call: {role: attempted_query, type: object}
    done: {role: partial_results, type: array}
    cut: {role: omitted}
    trace: {type: string, pattern: '^[0-9a-f]{8}$', examples: [00c0ffee]}
    from:
      type: object
      additionalProperties: false
      description: Where the fault arose.
      fields:
        schema: {type: string, required: true}
        2fa: {type: boolean}
        größe: {type: [number, "null"], minimum: 0}
        _seen: {type: array, items: {type: string, format: date-time}, maxItems: 3}

success:
  name: Done
  fields:
    nothing: {role: empty}

categories:
  flaky: {description: It may pass., retryable: true, recovery: retry, covers: [transient]}
  bad-input: {description: Correct the input., recovery: revise, covers: [validation]}
  refused: {description: A rule says no., recovery: reroute, covers: [business, permission]}
  mystery: {description: None of these., retryable: false, recovery: retry, fallback: true}

policy:
  attempts: 4
  revisions: 1
  backoff_ms: {initial: 1, max: 4}
  max_chars: 1200

errors:
  depot.closed:
    category: flaky
    description: The depot is not taking requests.
    effect: none
    matches: [{http: 423}, {sqlstate: 55P03}]
  too-heavy:
    category: refused
    description: The parcel is over the limit.
    message: "{grams} g is over the limit {{per parcel}}"
    alternatives: [Split the parcel]
    details:
      grams: {type: integer, minimum: 1, required: true}
      recipient: {type: string, sensitive: true}

tools:
  track:
    description: Find a parcel.
    idempotent: true
    input:
      type: object
      properties:
        parcel: {type: string}
      required: [parcel]
    output:
      type: object
      properties:
        place: {type: string}
      required: [place]
    errors: [depot.closed]
  ship:
    description: Send a parcel.
    idempotent: false
    input:
      type: object
      properties:
        grams: {type: integer, minimum: 1}
        idempotency_key: {type: string}
      required: [grams]
    errors: [depot.closed, too-heavy]

guards:
  overweight: {tool: ship, code: too-heavy, reason: A person decides on heavy parcels.}
