swagger: 2.0
info: {title: Library, version: 1}
securityDefinitions:
  key: {type: apiKey, in: query, name: token}
paths:
  /books/{id}:
    parameters:
      - {name: id, in: path, type: integer, minimum: 0, exclusiveMinimum: true}
    get:
      summary: Get a book
      parameters:
        - {name: token, in: query, type: string}
        - {name: "fields[book]", in: query, type: array, items: {type: string, enum: [no, 010]}}
      responses:
        200: {description: The book, schema: {$ref: "#/definitions/Book"}}
        404:
          description: No such book
          schema: {$ref: "#/definitions/Fault"}
          examples:
            application/json: '{"error": {"code": 20404, "message": "Unknown book"}}'
        default: {$ref: "#/responses/Fault"}
    put:
      operationId: books/replace
      parameters:
        - {name: book, in: body, required: true, schema: {$ref: "#/definitions/Book"}}
      responses:
        204: {description: Replaced}
  /books:
    post:
      operationId: addBook
      parameters:
        - {name: X-Idempotency-Key, in: header, type: string}
        - {name: book, in: body, schema: {$ref: "#/definitions/Book"}}
      responses:
        201: {description: Added, schema: {$ref: "#/definitions/Book"}}
        400: {$ref: "#/responses/Fault"}
        503: {$ref: "#/responses/Fault"}
  /covers:
    post:
      operationId: add_book
      parameters:
        - {name: X-Request-Id, in: header, type: string}
        - {name: image, in: formData, type: file, required: true}
      responses:
        200: {description: Added}
    delete:
      parameters:
        - $ref: https://example.com/common.yaml#/parameters/id
      responses: {}
responses:
  Fault: {description: It failed, schema: {$ref: "#/definitions/Fault"}}
definitions:
  Book:
    required: [id, title]
    properties:
      id: {type: integer, readOnly: true}
      title: {type: string}
      sequel: {$ref: "#/definitions/Book"}
      note: {type: string, x-nullable: true}
  Fault:
    properties:
      error:
        properties:
          code: {type: string, enum: [title_taken, SHELF_NOT_FOUND, tool_error, service_unavailable]}
          type: {type: string, enum: [client, server]}
          book: {properties: {status: {enum: [lent, shelved]}}}
