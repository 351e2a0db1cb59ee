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
      - run: cargo build --locked --release -p pulumi-resource-gcpcerts
      - run: cargo build --locked --release -p gcpcerts-emulator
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
      - run: make dist-sdks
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
