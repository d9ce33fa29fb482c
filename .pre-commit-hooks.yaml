- id: specfix
  name: specfix regen --check
  description: Fail if the generated models are stale, or an overlay is broken.
  entry: specfix regen --check
  language: python
  pass_filenames: false
  always_run: true
