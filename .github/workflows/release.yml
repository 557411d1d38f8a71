# Builds `plumb` for each platform when a version's tag is pushed, and drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # In an older Ubuntu than the runner's, since a program runs only on a C library as new as the one that it was built on.
          - { name: linux-x86_64, os: ubuntu-24.04, image: "buildpack-deps:jammy", target: x86_64-unknown-linux-gnu }
          - { name: linux-arm64, os: ubuntu-24.04-arm, image: "buildpack-deps:jammy", target: aarch64-unknown-linux-gnu }
          - { name: macos-arm64, os: macos-latest, target: aarch64-apple-darwin }
          - { name: windows-x86_64, os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.image }}
    env:
      NAME: plumb-${{ matrix.name }}
      TARGET: ${{ matrix.target }}
    steps:
      # The tour is built in, and must have the same bytes everywhere.
      - run: git config --global core.autocrlf false

      - uses: actions/checkout@v6

      - name: Install rustup
        if: matrix.image
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"

      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --release --locked --target "$TARGET"
          mkdir "$NAME"
          cp "target/$TARGET/release/plumb$([ "$RUNNER_OS" != Windows ] || echo .exe)" LICENSE THIRD-PARTY.txt "$NAME"

      - name: Test the levels, and export a game
        run: |
          "$NAME/plumb" test --verify levels
          "$NAME/plumb" run levels/tour/planets.ron --ticks 1800 --json | tr -d '\r' > "$NAME.json"
          "$NAME/plumb" new trial
          "$NAME/plumb" export trial --out trial/game
          trial/game --licenses > notices.txt
          grep -q "runs on Plumb" notices.txt

      - name: Pack
        run: |
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$NAME.zip" "$NAME"; else tar -czf "$NAME.tar.gz" "$NAME"; fi

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.*
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - name: Every platform plays the tour alike
        run: for state in plumb-*.json; do cmp plumb-linux-x86_64.json "$state"; done

      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum plumb-*.tar.gz plumb-*.zip > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes plumb-*.tar.gz plumb-*.zip SHA256SUMS
