# Tools of each kind that the guards tell apart.
format: 1
name: guard_errors
envelope:
  fields:
    kind: {role: category, required: true}
    again: {role: retryable}
    text: {role: message, required: true}
    effect: {role: effect}
    attempts: {role: attempts}
    instead: {role: alternatives}
categories:
  transient: {recovery: retry, retryable: true}
  validation: {recovery: revise}
  business: {recovery: reroute}
  permission: {recovery: escalate}
  other: {recovery: retry, retryable: false, fallback: true}
policy: {attempts: 3, revisions: 2}
tools:
  status: {description: Look a payment up., idempotent: true}
  read_file: {description: Read a file., idempotent: true}
  pay: {description: Pay., idempotent: false, aliases: [charge], check_with: [status]}
  send: {description: Send a mail., idempotent: false}
  book:
    description: Book a van.
    idempotency_key: key
    input: {type: object, properties: {key: {type: string}}}
guards:
  refused: {tool: pay, category: permission, reason: A person decides.}
