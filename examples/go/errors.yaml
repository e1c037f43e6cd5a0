# The orders contract, written as Go by a template of its own.
extends: ../orders/errors.yaml

outputs:
  - {path: generated, templates: templates}
