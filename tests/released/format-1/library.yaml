format: 1
name: library_errors
version: 1.0.0

envelope:
  fields:
    failed: {role: flag, required: true}
    kind: {role: category, required: true}
    text: {role: message, required: true}
    again: {role: retryable}
    effect: {role: effect}
    code: {role: code}
    facts: {role: details}
    branch: {type: string, enum: [north, south]}

categories:
  busy: {recovery: retry, covers: [transient]}
  bad_request: {recovery: revise, covers: [validation]}
  refused: {recovery: escalate, fallback: true}

errors:
  LOAN_LIMIT:
    category: refused
    message: "A member may borrow {most} books"
    details:
      most: {type: integer, minimum: 1, required: true}
      member: {type: string, sensitive: true}

tools:
  lend_book:
    idempotent: false
    input:
      type: object
      properties: {isbn: {type: string}}
      required: [isbn]
    errors: [LOAN_LIMIT]

guards:
  loan-limit: {tool: lend_book, code: LOAN_LIMIT, reason: A librarian decides.}

outputs:
  - {path: ../service/vendor, targets: [pydantic, mcp]}
  - {path: ../web/src/vendor, targets: [typescript]}
