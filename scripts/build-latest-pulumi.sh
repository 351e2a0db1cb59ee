#!/usr/bin/env bash
# Usage: build-latest-pulumi.sh DIR
# Builds the newest Pulumi CLI that the tests have met into DIR, from Pulumi's Go module.
set -euo pipefail

module=github.com/pulumi/pulumi/pkg/v3
version=v3.280.0
mkdir -p "$1"
dir=$(cd "$1" && pwd)

# `go install` refuses a module with replace lines, so the CLI is built as a dependency.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
go mod init pulumi-cli
go get "$module/cmd/pulumi@$version"
go build -o "$dir/pulumi" \
    -ldflags "-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$version" \
    "$module/cmd/pulumi"
