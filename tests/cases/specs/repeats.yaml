# Tools that declare each thing that bears on a repeat, under a policy that assumes the worst.
format: 1
name: repeat_errors
envelope:
  fields:
    category: {role: category, required: true}
    retryable: {role: retryable, required: true}
    message: {role: message, required: true}
    effect: {role: effect}
    attempts: {role: attempts}
categories:
  transient: {retryable: true, recovery: retry}
  validation: {recovery: revise}
  permission: {recovery: escalate}
  other: {recovery: retry, fallback: true}
policy:
  undeclared: unsafe
tools:
  stock.find: {idempotent: true, aliases: [lookup]}
  charge: {idempotency_key: key}
  send: {idempotent: false}
  note: {description: Declares nothing.}
  reconcile_the_ledger_with_every_statement_that_the_bank_sent_last_quarter: {idempotent: true}
guards:
  no-second-send: {tool: send, category: validation, reason: A person looks at refused mail.}
