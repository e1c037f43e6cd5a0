format: 1
name: reading_errors
description: An opaque tool, and details whose names look secret.

envelope:
  fields:
    isError: {role: flag, required: true}
    errorCategory: {role: category, required: true}
    isRetryable: {role: retryable, required: true}
    message: {role: message, required: true}
    code: {role: code}
    effect: {role: effect}
    details: {role: details}
    alternatives: {role: alternatives}
    attempted_query: {role: attempted_query}
    retryAfterMs: {role: retry_after_ms}
    retryAfter: {role: retry_after_s}

categories:
  transient: {retryable: true, recovery: retry}
  validation: {recovery: revise}
  other: {fallback: true}

tools:
  read_file: {idempotent: true, opaque: true}

errors:
  BAD_SYNTAX:
    category: validation
    message: "Bad token={token}"
    alternatives: [Put WHERE before ORDER BY]
    details:
      token: {type: string, required: true, sensitive: false}
  BAD_WORD:
    category: validation
    message: "Did not expect {token}"
    alternatives: [Put WHERE before ORDER BY, "Sign in with password=demo1234"]
    details:
      token: {type: string, required: true}
