"""Input that Google would refuse is refused in preview, with all of a resource's faults at once."""

import pytest

from harness import pki
from harness.describe import certificate, map_entry
from harness.result import assert_mentions
from harness.samples import authorization, issuance, issued_by, sites, trust, trusting, uploaded

SIX_DOMAINS = [f"host{n}.example.com" for n in range(6)]

CASES = {
    "certificate": (
        uploaded("web").but(
            name="9 bad name",
            labels={"Capital": "x", "fine": "No Spaces"},
            scope="EVERYWHERE",
            deletionPolicy="SHRED",
            managed={"domains": ["example.com"]},
        ),
        ["name", "Capital", "fine", "scope", "EDGE_CACHE", "deletionPolicy", "selfManaged"],
    ),
    "no source": (
        certificate("web", scope="ALL_REGIONS", location="us-central1", colour="red"),
        ["selfManaged", "managed", "ALL_REGIONS", "global", "colour"],
    ),
    "load-balancer authorization": (
        certificate("web", managed={"domains": [*SIX_DOMAINS, "*.a.test"]}, waitForActive=True),
        ["managed.domains", "5", "wildcard", "waitForActive"],
    ),
    "two authorizations": (
        certificate(
            "web",
            managed={"domains": ["a b"], "dnsAuthorizations": ["auth"], "issuanceConfig": "ca"},
        ),
        ["managed.domains", "dnsAuthorizations", "issuanceConfig"],
    ),
    "two keys": (
        uploaded("web").but(selfManaged=pki.pair().block | {"pemPrivateKeyWo": pki.pair().key}),
        ["pemPrivateKeyWo"],
    ),
    "map": (sites().but(labels={f"key{n}": "" for n in range(65)}), ["labels", "64"]),
    "entry": (
        map_entry("entry", hostname="a.test", matcher="PRIMARY", certificates=list("abcde")),
        ["hostname", "matcher", "certificates", "4", "map"],
    ),
    "authorization": (
        authorization().but(domain="not a domain", type="TXT"),
        ["domain", "type", "FIXED_RECORD"],
    ),
    "issuance config": (
        issuance().but(
            lifetime="20d", keyAlgorithm="DSA", certificateAuthorityConfig=issued_by("a/b/c")
        ),
        ["lifetime", "21", "keyAlgorithm", "RSA_2048", "caPool"],
    ),
    "rotation window": (
        issuance().but(rotationWindowPercentage=70),
        ["rotationWindowPercentage", "34", "66"],
    ),
    "trust config": (
        trust().but(
            name="Upper_Case",
            trustStores=trusting(pki.authority()) + trusting(pki.authority("Other Root")),
            allowlistedCertificates=[{"pemCertificate": "not a certificate"}],
        ),
        ["name", "trustStores", "allowlistedCertificates[0].pemCertificate"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_every_fault_is_named(stack, case):
    resource, words = CASES[case]

    result = stack.preview(resource, ok=False)

    # The engine's own preamble holds words such as the resource's type.
    reasons = [line.partition("has a problem:")[2] for line in result.messages(severity="error")]
    assert_mentions("\n".join(reasons), *words)
