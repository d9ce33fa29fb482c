# Fails when upstream has moved in a way that matters, or cannot be reached.
name: Upstream drift

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Replace this with specfix's git URL and a commit.
  SPECFIX: git+https://git.example.org/specfix.git@COMMIT

jobs:
  drift:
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
      - run: specfix drift --format markdown >>"$GITHUB_STEP_SUMMARY"
