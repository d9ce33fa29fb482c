# Refuses a release whose committed models are stale, and hands them to later jobs.
name: Release models

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # Replace this with specfix's git URL and a commit.
  SPECFIX: git+https://git.example.org/specfix.git@COMMIT

jobs:
  models:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$SPECFIX"
      - run: specfix regen --check --format github
      - uses: actions/upload-artifact@v4
        with:
          name: models
          path: generated/
          # Without .specfix-files.json, a later regen would not know its own files.
          include-hidden-files: true
