# Each hook runs on every commit: a spec may refer to any file, and any output may be edited.
- id: errcontract-lint
  name: errcontract lint
  description: Lists the faults and warnings of the spec.
  entry: errcontract lint
  language: python
  pass_filenames: false
  always_run: true

- id: errcontract-check
  name: errcontract generate --check
  description: Fails if the generated files have drifted from the spec.
  entry: errcontract generate --check
  language: python
  pass_filenames: false
  always_run: true

- id: errcontract-diff
  name: errcontract diff
  description: Fails if the spec breaks its last committed version without a new major version.
  entry: errcontract diff --allow-new --against HEAD
  language: python
  pass_filenames: false
  always_run: true
