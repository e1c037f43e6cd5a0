# The contract that edges.json is labelled against.
format: 1
name: edge_errors
version: 1.0.0
envelope:
  name: ToolError
  fields:
    isError: {role: flag, required: true}
    errorCategory: {role: category, required: true}
    isRetryable: {role: retryable, required: true}
    message: {role: message, required: true, minLength: 1, maxLength: 200}
    categoryDetail: {role: category_detail}
    attempted_query: {role: attempted_query, type: [string, object]}
    partial_results: {role: partial_results, type: [array, object]}
    alternatives: {role: alternatives}
    details:  # no role: an ordinary nested object
      type: object
      additionalProperties: false
      fields:
        n: {type: integer, minimum: 0}
        ratio: {type: number}
        ref: {type: string, pattern: '^[a-z]+-\d+$'}
        short: {type: string, minLength: 2, maxLength: 3}
        at: {type: string, format: date-time}
categories:
  transient: {retryable: true, recovery: retry}
  validation: {retryable: false, recovery: revise}
  business: {retryable: false, recovery: reroute}
  permission: {retryable: false, recovery: escalate}
  other: {retryable: false, recovery: retry, fallback: true}
