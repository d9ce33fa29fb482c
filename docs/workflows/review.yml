# Shows what a pull request does to the spec and the models. It has no secrets, so forks are safe.
name: Review overlays

on:
  pull_request:

permissions:
  contents: read

env:
  # Replace this with specfix's git URL and a commit.
  SPECFIX: git+https://git.example.org/specfix.git@COMMIT

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Before the checkout, so that none of the pull request's files can steer pip.
      - run: pip install "$SPECFIX"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 2
      # The checkout is a merge commit, whose first parent is the base branch.
      - name: Annotate the overlays
        run: specfix review --base HEAD^1 --format github
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: specfix review --base HEAD^1 --format markdown >>"$GITHUB_STEP_SUMMARY"
