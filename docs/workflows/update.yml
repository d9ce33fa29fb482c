# Opens a pull request when upstream has moved. Only the second job can write, and it runs no specfix.
name: Upstream update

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
  update:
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
      - run: specfix update --notes "$RUNNER_TEMP/update/notes.md"
      - run: git add --all && git diff --cached --binary >"$RUNNER_TEMP/update/changes.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: update
          path: ${{ runner.temp }}/update

  propose:
    needs: update
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: update
          path: ${{ runner.temp }}/update
      - name: Open or refresh the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          update=$RUNNER_TEMP/update
          [ -s "$update/changes.patch" ] || exit 0
          git switch --create specfix-update
          git apply --index "$update/changes.patch"
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --message "Take the latest upstream spec"
          git push --force origin specfix-update
          head -c 60000 "$update/notes.md" >"$update/body.md"
          if [ -z "$(gh pr list --head specfix-update --json number --jq '.[].number')" ]; then
            gh pr create --head specfix-update --title "Take the latest upstream spec" --body-file "$update/body.md"
          else
            gh pr edit specfix-update --body-file "$update/body.md"
          fi
