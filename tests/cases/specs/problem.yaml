format: 1
name: problem_errors
description: A closed envelope that is itself a problem document, with its wait in seconds.

envelope:
  additionalProperties: false
  fields:
    type: {role: code}
    title: {type: string}
    status: {type: integer, minimum: 400, maximum: 599}
    detail: {role: message, required: true}
    instance: {type: string}
    kind: {role: category, required: true}
    retry_after: {role: retry_after_s, type: integer}

categories:
  transient: {retryable: true, recovery: retry}
  business: {recovery: reroute, status: 402}
  other: {fallback: true}

errors:
  out-of-credit: {category: business}
  slow-down: {category: transient, status: 429}
