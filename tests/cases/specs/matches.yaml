format: 1
name: matching
version: 1.0.0
description: Every key of a match.

envelope:
  name: ToolError
  fields:
    isError: {role: flag, required: true}
    errorCategory: {role: category, required: true}
    isRetryable: {role: retryable, required: true}
    message: {role: message, required: true}
    code: {role: code}
    retryAfterMs: {role: retry_after_ms}
    effect: {role: effect}
    attempted_query: {role: attempted_query, type: [string, object]}

categories:
  transient: {retryable: true, recovery: retry}
  validation: {retryable: false, recovery: revise}
  business: {retryable: false, recovery: reroute}
  permission: {retryable: false, recovery: escalate}
  other: {retryable: false, recovery: retry, fallback: true}

tools:
  read_query: {idempotent: true}
  git_push: {aliases: [push], idempotent: false}

errors:
  CANCELLED_ERROR: {category: business}
  CLOSED:
    category: business
    matches:
      - {exception: ValueError, text: '^Order \d+ is closed', keep_message: true}
      - {exception: RangeError, text: '^Order \d+ is closed', keep_message: true}
  OVER_CAP:
    category: business
    message: Ask a supervisor
    matches: [{text: over the cap}]
  REFUSED:
    category: validation
    matches: [{http: 422}]
  CARD_EXPIRED:
    category: business
    matches:
      - {http: 422, body: {/details/*/issue: CARD_EXPIRED}, keep_message: true}
      - {http: 400, body: {/errors/0/code: 54, /a~1b: true}}
  CARD_LOST:
    category: permission
    matches: [{http: 422, body: {/details/*/issue: CARD_EXPIRED, /lost: true}}]
  LOCKED:
    category: transient
    effect: none
    matches:
      - {text: '^Database error: .*locked', tool: read_query, unflagged: true}
      - {sqlstate: 55P03}
      - {http: 503}
  ANY_GIT:
    category: other
    matches: [{text: '^fatal:', tool: 'git_*', unflagged: true}]
  GIT_PULL:
    category: business
    matches: [{text: '^fatal:', tool: 'git_pu*'}]
  GIT_PUSH:
    category: permission
    matches: [{text: '^fatal:', tool: git_push}]
  BACKTRACKING:
    category: validation
    matches:
      - {text: '(a+)+!', tool: 'slow*'}
      - {text: '.*a.*a.*a.*a.*\?', tool: 'slow*'}
      - {text: '^(?!b|c)(a|aa){2,9}😀.$', tool: 'slow*'}
