#!/usr/bin/env bash
# Usage: pack-binaries.sh DIR
# Writes an archive of each release binary into DIR, named as Pulumi names plugin archives.
set -euo pipefail

dist=$1
host=$(rustc --print host-tuple)
package=$(cargo pkgid --package pulumi-resource-gcpcerts)
version=${package##*@}

suffix=
case $host in
*-linux-*) os=linux ;;
*-darwin) os=darwin ;;
*-windows-*) os=windows suffix=.exe ;;
*) echo "Pulumi does not run on $host" >&2 && exit 1 ;;
esac
case $host in
x86_64-*) arch=amd64 ;;
aarch64-*) arch=arm64 ;;
*) echo "Pulumi does not run on $host" >&2 && exit 1 ;;
esac

mkdir -p "$dist"
for binary in pulumi-resource-gcpcerts gcpcerts-emulator; do
    tar -czf "$dist/$binary-v$version-$os-$arch.tar.gz" \
        LICENSE -C "${CARGO_TARGET_DIR:-target}/release" "$binary$suffix"
done
