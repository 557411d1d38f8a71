# Checks and tests the game on GitHub Actions, with no display or GPU.
#
# Before the first run, write the git URL that you installed Plumb from between the quotes after PLUMB_GIT_URL.
# PLUMB_GIT_REV, if you fill it in, pins one commit. They stand here because a pull request from a fork cannot read
# repository variables. If you take none of those, variables of the same names will do.
name: Test

on: [push, pull_request]

permissions:
  contents: read

env:
  PLUMB_GIT_URL: ""
  PLUMB_GIT_REV: ""

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true

      - name: Choose a version of Plumb
        id: plumb
        env:
          VARIABLE_URL: ${{ vars.PLUMB_GIT_URL }}
          VARIABLE_REV: ${{ vars.PLUMB_GIT_REV }}
        run: |
          url=${PLUMB_GIT_URL:-$VARIABLE_URL}
          rev=${PLUMB_GIT_REV:-$VARIABLE_REV}
          if [ -z "$url" ]; then
            echo "::error::Write Plumb's git URL after PLUMB_GIT_URL in .github/workflows/test.yml."
            exit 1
          fi
          head=$(git ls-remote "$url" HEAD)
          echo "url=$url" >> "$GITHUB_OUTPUT"
          echo "rev=${rev:-${head:0:40}}" >> "$GITHUB_OUTPUT"

      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: ~/.cargo/bin/plumb
          key: plumb-${{ runner.os }}-${{ steps.plumb.outputs.rev }}

      - name: Build Plumb without its window
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ steps.plumb.outputs.url }}
          REV: ${{ steps.plumb.outputs.rev }}
        run: cargo install --locked --no-default-features --git "$URL" --rev "$REV" plumb

      # Before the tests, so that one that fails does not cost the next run another build.
      - uses: actions/cache/save@v5
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: ~/.cargo/bin/plumb
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - run: plumb check
      - run: plumb test --verify
