#!/usr/bin/env bash
# Usage: conda-install.sh PROGRAM PREFIX PACKAGE...
# Installs packages from conda-forge into PREFIX, for a machine that lacks PROGRAM.
set -euo pipefail

program=$1
prefix=$2
shift 2

if ! command -v micromamba >/dev/null; then
    echo "There is no $program on PATH, and no micromamba to install it with." >&2
    echo "Install either of them and try again." >&2
    exit 1
fi
micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
