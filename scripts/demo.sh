#!/usr/bin/env bash
# Usage: demo.sh DIR
# Takes examples/rotation through its whole life against the emulator, with the binaries in DIR.
# `make demo` builds them and runs it.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
binaries=$(cd "${1:?name the folder that holds the binaries, or run make demo}" && pwd)
scratch=$(mktemp -d)
cd "$scratch"

exec {output}< <(exec "$binaries/gcpcerts-emulator" --port 0)
emulator=$!
trap 'kill "$emulator"; wait "$emulator" || true; rm -rf "$scratch"' EXIT
read -r -u "$output" port

# Runs a set-up command, and shows its output only if it fails.
quietly() {
    "$@" >log 2>&1 || { cat log >&2 && return 1; }
}

# step TITLE ARGS...: runs pulumi under a heading.
step() {
    printf '\n=== %s\n$ pulumi %s\n' "$1" "${*:2}"
    pulumi "${@:2}" --suppress-progress
}

# issue DAYS: has the demo CA sign a new key, into cert.pem and key.pem.
issue() {
    quietly openssl req -newkey rsa:2048 -nodes -subj /CN=www.example.com -keyout key.pem -out csr.pem
    quietly openssl x509 -req -in csr.pem -CA ca.pem -CAkey ca-key.pem -CAcreateserial -days "$1" \
        -extfile <(echo subjectAltName=DNS:www.example.com,DNS:example.com) -out cert.pem
}

# Nothing here reads or changes the user's own Pulumi login, plugins or Google credentials.
export PULUMI_HOME=$scratch/home PULUMI_BACKEND_URL=file://$scratch PULUMI_CONFIG_PASSPHRASE=demo
export PULUMI_SKIP_UPDATE_CHECK=true PULUMI_HIDE_NOTIFICATIONS=true
export PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true
export PIP_DISABLE_PIP_VERSION_CHECK=1 # the language host runs pip
unset "${!GOOGLE_@}"
export GCE_METADATA_HOST=127.0.0.1:$port

cp "$root"/examples/rotation/python/{Pulumi.yaml,__main__.py} .
version=$(python -c 'from importlib.metadata import version; print(version("pulumi_gcpcerts"))')
quietly pulumi plugin install resource gcpcerts "$version" --file "$binaries/pulumi-resource-gcpcerts"
quietly pulumi stack init demo
quietly pulumi config set-all --plaintext "gcpcerts:endpoint=http://127.0.0.1:$port" \
    --plaintext gcpcerts:project=demo-project --secret gcpcerts:accessToken=not-a-real-token
quietly openssl req -x509 -newkey rsa:2048 -nodes -subj "/CN=Demo CA" -keyout ca-key.pem -out ca.pem
quietly pulumi config set gcpcerts:trustedRoots <ca.pem

issue 60
step "Upload a certificate" up --yes --skip-preview
step "Refresh: Google never returns the key, and nothing is lost" refresh --yes --skip-preview --expect-no-changes
step "Preview: no change" preview --expect-no-changes

issue 90
step "Rotate to a new pair: one update in place, and the reason for it" up --yes --skip-preview
step "Clean up" destroy --yes --skip-preview
