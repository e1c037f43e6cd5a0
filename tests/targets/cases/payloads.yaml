# Tools whose schemas have every form that the payload classes know.
keys:
  input:
    type: object
    description: Keys that Python cannot take as they are.
    properties:
      camelCase: {type: string}
      HTTPStatus: {type: string}
      getURLFor2Things: {type: string}
      kebab-case: {type: string}
      dotted.name: {type: string}
      Route Name: {type: string}
      filter[depot]: {type: string}
      $top: {type: string}
      "@type": {type: string}
      "#hash": {type: string}
      _id: {type: string}
      __v: {type: string}
      trailing_: {type: string}
      two__bars: {type: string}
      2fa: {type: string}
      größe: {type: string}
      from: {type: string}
      Class: {type: string}
      type: {type: string}
      match: {type: string}
      id: {type: string}
      schema: {type: string}
      json: {type: string}
      copy: {type: string}
      fields: {type: string}
      register: {type: string}
      model_config: {type: string}
      model_name: {type: string}
      list: {type: array, items: {type: string}}
      dict: {type: object}
      str: {type: string}
      int: {type: integer}
      self: {type: string}
      root: {type: string}
      Field: {type: string}
      None: {type: string}
      user_id: {type: string}
      userId: {type: string}
      user-id: {type: string}
      ALL_CAPS: {type: string}
      X-Request-ID: {type: string}
values:
  input:
    type: object
    required: [text, maybe, filled, undeclared]
    properties:
      text: {type: string, minLength: 1, maxLength: 5, pattern: "^a", description: Some text.}
      maybe: {type: [string, "null"], maxLength: 3}
      filled: {type: string, default: a}
      whole: {type: integer, exclusiveMinimum: 0, maximum: 10.5, multipleOf: 2, default: 4}
      number: {type: number, minimum: 0.5, default: 1}
      either: {type: [string, integer], minLength: 2, minimum: 3}
      flag: {type: boolean, default: false}
      nothing: {type: "null"}
      anything: {}
      always: true
      never: false
      choice: {type: string, enum: [a, b], default: a}
      mixed: {enum: [1, a, null]}
      ratio: {enum: [0.5, 1.5]}
      one: {const: x}
      typed_one: {type: string, const: x}
      optional: {anyOf: [{type: string, maxLength: 3}, {type: "null"}], default: null}
      words: {type: array, items: {type: string, minLength: 1}, minItems: 1, default: [a]}
      empty: {type: array, items: {type: string}, default: []}
      bare: {type: array}
      free: {type: object}
      shut: {type: object, additionalProperties: false}
      none_listed: {type: object, properties: {}}
      counts: {type: object, additionalProperties: {type: integer, minimum: 0}}
      untyped: {minLength: 2}
      pair: {type: array, prefixItems: [{type: string}, {type: integer}]}
nested:
  input:
    type: object
    additionalProperties: false
    properties:
      address: &part {type: object, properties: {a: {type: string}}, required: [a]}
      entities: {type: array, items: {properties: {b: {type: string}}}}
      statuses: {type: array, items: {type: object, properties: {c: {type: string}}}}
      children: {type: array, items: {type: object, properties: {d: {type: string}}}}
      data: {type: array, items: {type: object, properties: {e: {type: string}}}}
      grid: {type: array, items: {type: array, items: {type: object, properties: {f: {type: string}}}}}
      by_name: {type: object, additionalProperties: {type: object, properties: {g: {type: string}}}}
      deep: {type: object, properties: {inner: {type: object, properties: {h: {type: string}}}}}
      same: *part
      preset: {type: object, properties: {i: {type: integer}}, default: {i: 1}}
      or_null: {type: [object, "null"], properties: {j: {type: string}}}
      target:
        anyOf:
          - {type: object, properties: {k: {type: string}}, required: [k]}
          - {type: object, properties: {l: {type: string}}, required: [l]}
          - {type: string}
      extras: {type: object, properties: {m: {type: string}}, additionalProperties: {type: integer}}
refs:
  input:
    type: object
    required: [id, or_null]
    properties:
      id: {$ref: "#/$defs/Id"}
      short: {$ref: "#/$defs/Id", maxLength: 2, description: Short.}
      colour: {$ref: "#/$defs/Colour", default: red}
      wrapped: {allOf: [{$ref: "#/$defs/Base"}], description: Wrapped.}
      wrapped_id: {allOf: [{$ref: "#/$defs/Id"}]}
      wrapped_colour: {allOf: [{$ref: "#/$defs/Colour"}], default: red}
      extended: {allOf: [{$ref: "#/$defs/Base"}, {properties: {more: {type: string}}}]}
      child: {$ref: "#/$defs/Child"}
      both: {$ref: "#/$defs/Both"}
      shape: {$ref: "#/$defs/Shape"}
      tree: {$ref: "#/$defs/Tree"}
      json_value: {$ref: "#/$defs/Value"}
      labels: {$ref: "#/$defs/Labels"}
      open: {$ref: "#/$defs/Open"}
      whatever: {$ref: "#/$defs/Whatever"}
      alias: {$ref: "#/$defs/Alias"}
      or_null: {$ref: "#/$defs/OrNull"}
      bases: {$ref: "#/$defs/Bases"}
      narrow: {$ref: "#/$defs/Narrow"}
    $defs:
      Id: {type: string, minLength: 1, description: An id.}
      Colour: {type: string, enum: [red, green], default: green}
      Base: {type: object, properties: {name: {type: string}, size: {type: integer}}}
      Other: {type: object, properties: {kind: {const: other}}, required: [kind]}
      Child:
        allOf:
          - $ref: "#/$defs/Base"
          - {type: object, properties: {age: {type: integer}, size: {minimum: 1}}, required: [name]}
      Both: {allOf: [{$ref: "#/$defs/Base"}, {$ref: "#/$defs/Other"}]}
      Shape: {oneOf: [{$ref: "#/$defs/Other"}, {type: object, properties: {kind: {const: new}}, required: [kind]}]}
      Tree: {type: object, properties: {children: {type: array, items: {$ref: "#/$defs/Tree"}}, parent: {$ref: "#/$defs/Tree"}}}
      Value: {anyOf: [{type: string}, {type: array, items: {$ref: "#/$defs/Value"}}]}
      Labels: {type: object, additionalProperties: {type: string}}
      Open: {type: object}
      Whatever: {}
      Alias: {$ref: "#/$defs/Base"}
      OrNull: {type: [object, "null"], properties: {n: {type: string}}}
      Bases: {type: array, items: {type: object, properties: {o: {type: string}}}}
      Narrow: {allOf: [{$ref: "#/$defs/Id"}, {maxLength: 4}]}
one_of_two:
  input:
    type: object
    properties: {a: {type: string}, b: {type: string}}
    oneOf: [{required: [a]}, {required: [b]}]
variants:
  input:
    type: object
    properties: {a: {type: string}}
    anyOf:
      - {properties: {b: {type: string}}, required: [b]}
      - {properties: {c: {type: string}}, required: [c]}
roots:
  input: {type: object}
  output: {type: string}
  partial_results: {type: array, items: {type: object, properties: {p: {type: string}}}}
no_keys:
  input: {type: object, properties: {}}
  output: {}
  partial_results: {type: object, additionalProperties: false}
circles:
  input:
    properties:
      pet: {$ref: "#/$defs/Pet"}
      node: {$ref: "#/$defs/Node"}
    $defs:
      Pet:
        properties: {kind: {type: string}}
        required: [kind]
        oneOf: [{$ref: "#/$defs/Cat"}, {$ref: "#/$defs/Dog"}]
      Cat: {properties: {kind: {const: cat}, lives: {type: integer}}}
      Dog: {properties: {kind: {const: dog}}}
      Node:
        properties:
          id: {type: string}
          next: {allOf: [{$ref: "#/$defs/Node"}, {required: [id]}]}
          link: {$ref: "#/$defs/Link"}
      Link: {$ref: "#/$defs/Node"}
  output:
    $ref: "#/$defs/Animal"
    $defs:
      Animal: {properties: {kind: {type: string}}, oneOf: [{$ref: "#/$defs/Bird"}]}
      Bird: {allOf: [{$ref: "#/$defs/Animal"}, {properties: {wings: {type: integer}}}]}
nullable:
  input:
    properties:
      word: {type: string, nullable: true}
      choice: {type: string, enum: [a, b, null], nullable: true}
      part: {type: object, properties: {q: {type: string}}, nullable: true}
      named: {allOf: [{$ref: "#/$defs/Word"}], nullable: true}
    $defs:
      Word: {type: string}
