# The starter contract, with the tools of three research subagents.
format: 1
extends: ../../spec/errors.yaml
name: research_errors
description: Failures of the research tools.

errors:
  RATE_LIMITED:
    category: transient
    message: The news service is limiting requests
    effect: none
  NOT_LICENSED:
    category: business
    message: "Our licence does not cover the report on {subject}"
    alternatives:
      - Use the publisher's free summary
      - Ask the library to buy the report
    details:
      subject: {type: string, required: true}

tools:
  search_news:
    description: Search this year's news.
    idempotent: true
    input:
      properties:
        query: {type: string}
      required: [query]
    errors: [RATE_LIMITED]
  get_market_report:
    description: Get an analyst's report on a market.
    idempotent: true
    input:
      properties:
        subject: {type: string}
      required: [subject]
    errors: [NOT_LICENSED]
  read_patents:
    description: Read one page of the patents on heat pumps. The first page is 1.
    idempotent: true
    input:
      properties:
        page: {type: integer}
      required: [page]

outputs:
  - {path: generated, targets: [loop, tools]}
