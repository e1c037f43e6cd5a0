# Only what is mandatory: no flag, no retryable field, no catalog.
format: 1
name: bare_errors
envelope:
  fields:
    kind: {role: category, required: true}
    text: {role: message, required: true}
categories:
  transient: {recovery: retry}
  broken: {recovery: escalate, fallback: true}
