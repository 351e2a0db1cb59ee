# Builds the packages of a version tag and attaches them to a draft release.
# This workflow is linted, but has not been run yet.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  # Pulumi downloads the plugin from the releases of the repository that this workflow runs in.
  GCPCERTS_DOWNLOAD_URL: github://api.github.com/${{ github.repository }}

jobs:
  binaries:
    strategy:
      matrix:
        # The oldest Ubuntu on offer, since a binary needs the glibc that it was built on.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    env:
      # Windows runners have no assembler for aws-lc.
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/pack-binaries.sh dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  sdks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version in the schema
        run: test "$GITHUB_REF_NAME" = "v$(jq --raw-output .version schema.json)"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: "20"
      - uses: actions/setup-go@v6
        with:
          go-version-file: sdk-gen/go.mod
          cache-dependency-path: sdk-gen/go.sum
      - run: make dist-python dist-nodejs DOWNLOAD_URL="$GCPCERTS_DOWNLOAD_URL"
      - uses: actions/upload-artifact@v4
        with:
          name: sdks
          path: dist

  release:
    needs: [binaries, sdks]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- * > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
