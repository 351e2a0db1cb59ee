#!/usr/bin/env bash
# Usage: install-pulumi.sh DIR
# Puts the oldest supported Pulumi CLI and its Python language host in DIR.
set -euo pipefail

version=3.125.0
dir=$1

if ! command -v micromamba >/dev/null; then
    echo "There is no pulumi on PATH, and no micromamba to install one with." >&2
    echo "Install Pulumi $version or later (https://www.pulumi.com/docs/install/) and try again." >&2
    exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create --yes --quiet --prefix "$scratch/env" --override-channels --channel conda-forge \
    --no-deps "pulumi-core=$version" "pulumi-sdk-python=$version"

# Copies, not links: Pulumi warns about a language host that is not beside its own executable.
mkdir -p "$dir"
cp "$scratch"/env/bin/pulumi* "$dir"
