# Checks and tests the game on GitHub Actions, with no display or GPU.
#
# Before the first run, add a repository variable PLUMB_GIT_URL that holds the git URL which you installed Plumb
# from (Settings > Secrets and variables > Actions > Variables). PLUMB_GIT_REV, if you add it, pins one commit.
name: Test

on: [push, pull_request]

permissions:
  contents: read

env:
  PLUMB_GIT_URL: ${{ vars.PLUMB_GIT_URL }}
  PLUMB_GIT_REV: ${{ vars.PLUMB_GIT_REV }}

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      - name: Choose a version of Plumb
        id: plumb
        run: |
          if [ -z "$PLUMB_GIT_URL" ]; then
            echo "::error::Add a repository variable PLUMB_GIT_URL that holds Plumb's git URL."
            exit 1
          fi
          head=$(git ls-remote "$PLUMB_GIT_URL" HEAD)
          echo "rev=${PLUMB_GIT_REV:-${head:0:40}}" >> "$GITHUB_OUTPUT"

      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/plumb
          key: plumb-${{ runner.os }}-${{ steps.plumb.outputs.rev }}

      - name: Build Plumb without its window
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          REV: ${{ steps.plumb.outputs.rev }}
        run: cargo install --locked --no-default-features --git "$PLUMB_GIT_URL" --rev "$REV" plumb

      - run: plumb check
      - run: plumb test --verify
