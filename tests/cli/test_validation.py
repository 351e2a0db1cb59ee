"""All of a resource's faults reach the user in one preview. The unit tests cover each rule."""

import pytest

from harness import pki
from harness.describe import certificate
from harness.samples import trust, trusting, uploaded

CASES = {
    "certificate": (
        uploaded("web").but(
            name="bad name",
            labels={"Capital": "x", "fine": "No Spaces"},
            scope="EVERYWHERE",
            deletionPolicy="SHRED",
            managed={"domains": ["example.com"]},
        ),
        [
            "name must ",
            "labels.Capital is not a legal label key",
            "labels.fine is not a legal label value",
            "scope must be one of DEFAULT, EDGE_CACHE",
            "deletionPolicy must be one of",
            "selfManaged and managed exclude each other",
        ],
    ),
    "no source": (
        certificate("web", scope="ALL_REGIONS", location="us-central1", colour="red"),
        [
            "selfManaged or managed or managedIdentity is required",
            "scope is ALL_REGIONS, which only a global certificate can be",
            "colour is not a property",
        ],
    ),
    "trust config": (
        trust().but(
            name="Upper_Case",
            trustStores=trusting(pki.authority()) + trusting(pki.authority("Other Root")),
            allowlistedCertificates=[{"pemCertificate": "not a certificate"}],
        ),
        [
            "name must have at most 63 lower-case",
            "trustStores has 2 stores",
            "allowlistedCertificates[0].pemCertificate is not PEM",
        ],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_every_fault_is_named(stack, case):
    resource, expected = CASES[case]

    result = stack.preview(resource, ok=False)

    # The engine puts words of its own before each reason.
    errors = [line.partition("has a problem:")[2] for line in result.messages(severity="error")]
    reasons = [reason.strip() for reason in errors if reason]
    assert len(reasons) == len(expected), reasons
    for start in expected:
        assert any(reason.startswith(start) for reason in reasons), (start, reasons)
