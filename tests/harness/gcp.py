"""pulumi-gcp: its published SDK, and state in the shape that it writes."""

import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from . import vault
from .emulator import PROJECT, path_of
from .paths import TOOLS, VERSION
from .stack import STACK

SDK_VERSION = "10.2.0"
ATTRIBUTION = {"goog-pulumi-provisioned": "true"}
CONFIG = {"project": PROJECT, "region": "us-central1", "skipRegionValidation": "true"}
_META = json.dumps({"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0": {"create": 1_200_000_000_000}})

# Each kind's collection, and what pulumi-gcp stores for its fields when they are unset.
_KINDS = {
    "Certificate": (
        "certificates",
        {"location": "global", "scope": "", "managed": None, "selfManaged": None},
    ),
    "CertificateMap": ("certificateMaps", {"gclbTargets": []}),
    "CertificateMapEntry": ("certificateMapEntries", {"hostname": "", "matcher": ""}),
    "DnsAuthorization": ("dnsAuthorizations", {"location": "global"}),
    "CertificateIssuanceConfig": ("certificateIssuanceConfigs", {"location": "global"}),
    "TrustConfig": ("trustConfigs", {"allowlistedCertificates": [], "trustStores": []}),
}
_CURRENT_NAMES = {"certificatePem": "pemCertificate", "privateKeyPem": "pemPrivateKey"}
_UNSET_PAIR = dict.fromkeys([*_CURRENT_NAMES, *_CURRENT_NAMES.values()], "")


@cache
def sdk():
    """A folder that holds the SDK. It is kept out of the virtual environment, where the language
    host would find it and ask for its plugin."""
    folder = TOOLS / f"pulumi-gcp-{SDK_VERSION}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=TOOLS) as scratch:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
            staged = Path(scratch, "sdk")
            subprocess.run([*pip, "--target", staged, f"pulumi-gcp=={SDK_VERSION}"], check=True)
            if not folder.exists():  # Another worker may have been faster.
                staged.rename(folder)
    return folder


def token(kind):
    return f"gcp:certificatemanager/{kind[0].lower()}{kind[1:]}:{kind}"


def generated_name(label):
    return f"{label}-1a2b3c4"


def id_of(kind, label, inputs):
    collection = _KINDS[kind][0]
    if "map" in inputs:
        collection = f"certificateMaps/{inputs['map']}/{collection}"
    name = inputs.get("name", generated_name(label))
    return path_of(collection, name, inputs.get("location", "global"))


def _with_defaults(value):
    """The bridge adds `__defaults` to every block."""
    if isinstance(value, list):
        return [_with_defaults(item) for item in value]
    if isinstance(value, dict):
        return {key: _with_defaults(item) for key, item in value.items()} | {"__defaults": []}
    return value


class State:
    """Creates objects as pulumi-gcp would, and collects the entries that it would store.

    With `retyped`, the entries name this provider, as after an edit of the exported state.
    """

    def __init__(self, stack, emulator, provider="default_10_2_0", retyped=False):
        self._stack, self._emulator, self._retyped = stack, emulator, retyped
        root = "pulumi:pulumi:Stack"
        self._root = self.urn(root, f"{stack.project}-{STACK}")
        self._entries = [{"urn": self._root, "custom": False, "type": root}]
        package, config = "gcp", CONFIG | {"version": SDK_VERSION}
        if retyped:
            package, provider = "gcpcerts", f"default_{VERSION.replace('.', '_')}"
            config = {"project": PROJECT, "endpoint": emulator.url, "version": VERSION}
        identity = "5ba1c0de-0000-4000-8000-000000000000"
        entry = self._entry(f"pulumi:providers:{package}", provider, identity, config, config)
        if not provider.startswith("default"):
            entry["parent"] = self._root
        self._provider = f"{entry['urn']}::{identity}"

    def urn(self, type_, label):
        return f"urn:pulumi:{STACK}::{self._stack.project}::{type_}::{label}"

    def _entry(self, type_, label, identity, inputs, outputs):
        entry = {"urn": self.urn(type_, label), "custom": True, "id": identity, "type": type_}
        self._entries.append(entry | {"inputs": inputs, "outputs": outputs})
        return self._entries[-1]

    def add(self, kind, label, given):
        """Adds one resource from a program's inputs, and returns its entry."""
        name = id_of(kind, label, given)
        labels = given.get("labels", {}) | ATTRIBUTION
        body = {k: v for k, v in given.items() if k not in ("name", "location", "map")}
        if "selfManaged" in body:
            pair = body["selfManaged"].items()
            body["selfManaged"] = {_CURRENT_NAMES.get(key, key): pem for key, pem in pair}
        live = self._emulator.get(self._emulator.create(name, **body | {"labels": labels}))

        defaults = {"name": generated_name(label), "deletionPolicy": "DELETE"}
        if "location" in _KINDS[kind][1]:
            defaults["location"] = "global"
        defaults = {key: value for key, value in defaults.items() if key not in given}
        inputs = _with_defaults(given) | defaults | {"__defaults": sorted(defaults)}
        if "labels" in given:
            inputs["labels"] = given["labels"]

        outputs = {"description": "", "labels": {}, "project": PROJECT, "__meta": _META}
        outputs |= _KINDS[kind][1] | defaults | given | _reported(kind, live)
        outputs |= {"effectiveLabels": vault.seal(labels), "pulumiLabels": vault.seal(labels)}
        if "selfManaged" in given:
            inputs["selfManaged"] = vault.seal(inputs["selfManaged"])
            outputs["selfManaged"] = vault.seal(_UNSET_PAIR | given["selfManaged"])

        type_ = f"gcpcerts:index:{kind}" if self._retyped else token(kind)
        entry = self._entry(type_, label, name, inputs, outputs)
        entry |= {"parent": self._root, "provider": self._provider}
        entry["additionalSecretOutputs"] = ["effectiveLabels", "pulumiLabels"]
        # Enough for a correct order of deletion: each depends on all before it.
        entry["dependencies"] = [each["urn"] for each in self._entries[2:-1]]
        return entry

    def load(self):
        self._stack.import_state(self._entries)


def _reported(kind, live):
    """The outputs that pulumi-gcp takes from the API's answer, in its own shape."""
    kept = ["sanDnsnames", "certificates", "state", "type", "certificateAuthorityConfig"]
    if kind not in ("Certificate", "DnsAuthorization"):
        kept += ["createTime", "updateTime"]
    outputs = {key: live[key] for key in kept if key in live}
    if "dnsResourceRecord" in live:
        outputs["dnsResourceRecords"] = [live["dnsResourceRecord"]]
    if "trustStores" in live:
        outputs["trustStores"] = [{"intermediateCas": []} | each for each in live["trustStores"]]
    if managed := live.get("managed"):
        attempts = managed.pop("authorizationAttemptInfo", [])
        unset = {"dnsAuthorizations": [], "issuanceConfig": "", "provisioningIssues": []}
        outputs["managed"] = unset | managed | {"authorizationAttemptInfos": attempts}
    return outputs
