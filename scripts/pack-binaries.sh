#!/usr/bin/env bash
# Usage: pack-binaries.sh DIR
# Builds the release binaries, which are those of `default-members` in Cargo.toml, and writes an
# archive of each into DIR, named as Pulumi names plugin archives.
set -euo pipefail

dist=$1
host=$(rustc --print host-tuple)
package=$(cargo pkgid --package pulumi-resource-gcpcerts)
version=${package##*@}

case $host in
*-linux-*) os=linux ;;
*-darwin) os=darwin ;;
*-windows-*) os=windows ;;
*) echo "Pulumi does not run on $host" >&2 && exit 1 ;;
esac
case $host in
x86_64-*) arch=amd64 ;;
aarch64-*) arch=arm64 ;;
*) echo "Pulumi does not run on $host" >&2 && exit 1 ;;
esac

# Cargo reports the path of each executable that it builds, or finds to be current.
binaries=$(cargo build --locked --release --message-format json-render-diagnostics |
    sed -n 's|.*"executable":"[^"]*[/\\]\([^"]*\)".*|\1|p')

mkdir -p "$dist"
for binary in $binaries; do
    tar -czf "$dist/${binary%.exe}-v$version-$os-$arch.tar.gz" \
        LICENSE -C "${CARGO_TARGET_DIR:-target}/release" "$binary"
done
