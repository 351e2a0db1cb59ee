"""Asks the API what its documentation leaves open, and reports the answers.

A test fails only where the provider depends on the answer.
"""

import os
import time
from urllib.parse import quote

import pytest

from harness import pki
from harness.emulator import creation_path
from harness.samples import HOSTNAME, issuance, issued_by, pems, trusting

pytestmark = pytest.mark.live


def test_rotation(project, report):
    """Rotation in place"""
    certificate, _, _ = project.served("rotation")

    rotation = project.patch(certificate, "selfManaged", selfManaged=pki.renewed().block)
    report("a renewed pair", rotation)
    elsewhere = pki.renewed("other.example.net").block
    report(
        "a pair without an entry's hostname",
        project.patch(certificate, "selfManaged", selfManaged=elsewhere),
    )

    assert rotation.ok


def test_uploads(project, report):
    """What an upload may hold"""
    pair, rsa, issuer = pki.pair(), pki.pair(kind="rsa2048"), pki.authority()
    for depth in range(10):
        issuer = pki.authority(f"Level {depth}", issuer)
    blocks = {
        "expired": pki.pair(days=(-100, -5)).block,
        "leaf last": pair.block | {"pemCertificate": "".join(reversed(pair.blocks))},
        "mismatched key": pair.block | {"pemPrivateKey": pki.pair(key="second").key},
        "SEC1 key": pair.block | {"pemPrivateKey": pair.traditional_key},
        "PKCS#1 key": rsa.block | {"pemPrivateKey": rsa.traditional_key},
        "P-521 key": pki.pair(kind="p521").block,
        "a chain of 12": pki.pair(issuer=issuer).block,
        "1,001 names": pki.pair(*[f"host{n}.example.com" for n in range(1001)]).block,
        "usual": pair.block,
    }

    for number, (what, block) in enumerate(blocks.items()):
        outcome = project.create(project.name("certificates", f"up{number}"), selfManaged=block)
        report(what, outcome)

    assert outcome.ok


def test_normalisation(project, report):
    """What the API rewrites"""
    pair = pki.pair()
    untidy = pair.block | {"pemCertificate": "a comment\r\n" + pair.chain.replace("\n", "\r\n")}
    name = project.name("certificates", "untidy")
    outcome = project.create(name, selfManaged=untidy)
    report("CRLF and a comment", outcome)
    if outcome.ok:
        report("returned re-encoded", project.get(name)["pemCertificate"] == pair.chain)

    domains = ["b.example.com", "a.example.com"]
    name = project.made("certificates", "order", managed={"domains": domains})
    returned = project.get(name)["managed"]["domains"]
    report(f"domains {domains}", returned)

    name = project.name("trustConfigs", "twice")
    outcome = project.create(name, trustStores=trusting(pki.authority(), pki.authority()))
    report("one anchor twice", outcome)
    if outcome.ok:
        report("anchors returned", len(project.get(name)["trustStores"][0]["trustAnchors"]))

    assert sorted(returned) == sorted(domains)


def test_errors(project, report):
    """Conflicts, and objects in use (the quota's 429 is not provoked)"""
    certificate, parent, _ = project.served("errors")
    auth = project.made("dnsAuthorizations", "errors", domain=project.domain("errors"))
    managed = {"domains": [project.domain("errors")], "dnsAuthorizations": [auth]}
    project.made("certificates", "errors-managed", managed=managed)
    trust = project.made("trustConfigs", "errors", allowlistedCertificates=pems(pki.pair()))
    stale = project.get(trust)["etag"]
    assert project.patch(trust, "description", description="changed").ok

    duplicate, conflict = project.create(parent), project.patch(trust, "description", etag=stale)
    report("a duplicate id", duplicate)
    report("a stale etag", conflict)
    second = f"{parent}/certificateMapEntries/second"
    report(
        "a hostname twice", project.create(second, hostname=HOSTNAME, certificates=[certificate])
    )
    report("deleting a used certificate", project.delete(certificate))
    report("deleting a used authorization", project.delete(auth))
    report("deleting a map with entries", project.delete(parent))

    assert duplicate.error["code"] in (409, 6)
    assert not conflict.ok


def test_operations(project, report):
    """Operations"""
    name = project.name("certificates", "timed")
    started = project.call("POST", creation_path(name), {"selfManaged": pki.pair().block})
    report("reading during the create", project.call("GET", name))
    report("writing during the create", project.patch(name, "description", description="early"))
    assert project.finish(started).ok

    timed = {
        "update": project.patch(name, "description", description="later"),
        "delete": project.delete(name),
        "create": project.create(name, selfManaged=pki.pair().block),
    }
    for verb, outcome in timed.items():
        assert outcome.ok, outcome
        report(f"seconds to {verb}", f"{outcome.seconds:.1f}")
    report("reading an operation that has ended", project.call("GET", started.body["name"]))


def test_issuance_configs(project, report):
    """Issuance configs"""
    pool = os.environ.get("GCPCERTS_LIVE_CA_POOL")
    if not pool:
        pytest.skip("GCPCERTS_LIVE_CA_POOL names no CA pool")
    body = issuance().without("name").but(certificateAuthorityConfig=issued_by(pool)).inputs
    name = project.made("certificateIssuanceConfigs", "probe", **body | {"lifetime": "1814400.0s"})

    returned = project.get(name)
    report("as returned", returned)
    changes = {"lifetime": "2592000s", "keyAlgorithm": "RSA_2048", "rotationWindowPercentage": 60}
    for field, value in changes.items():
        report(f"patching {field}", project.patch(name, field, **{field: value}))

    assert float(returned["lifetime"].removesuffix("s")) == 1814400


def test_limits(project, report):
    """Limits on ids, labels, descriptions and domains"""
    room = 63 - len(f"{project.prefix}-")
    attempts = {
        "an id of 63 characters": ("a" * room, {}),
        "an id of 64": ("a" * (room + 1), {}),
        "an id with a capital": ("Capital", {}),
        "an id with an underscore": ("under_score", {}),
        "65 labels": ("labels", {"labels": {f"key{n}": "" for n in range(65)}}),
        "a capital in a label": ("label-case", {"labels": {"key": "Value"}}),
        "a label in another script": ("label-script", {"labels": {"ключ": "значение"}}),
        "a description of 5,000 characters": ("description", {"description": "x" * 5000}),
    }
    outcomes = {}
    for what, (label, body) in attempts.items():
        outcomes[what] = project.create(project.name("certificateMaps", label), **body)
        report(what, outcomes[what])
    digit_first = project.name("certificateMaps", "digit", lead="1")
    report("an id that starts with a digit", project.create(digit_first))
    for label, domain in (("case", project.domain("Case")), ("dot", project.domain("dot") + ".")):
        name = project.name("dnsAuthorizations", label)
        outcome = project.create(name, domain=domain)
        report(domain, f"returned as {project.get(name)['domain']}" if outcome.ok else outcome)

    assert outcomes["an id of 63 characters"].ok


def test_masks_and_lists(project, report):
    """Masks and lists"""
    name = project.made("certificateMaps", "masks", description="set", labels={"a": "1", "b": "2"})
    project.made("certificateMaps", "masks-two")
    collection = name.rpartition("/")[0]

    assert project.patch(name, "labels,description", labels={"a": "3"}).ok
    after = project.get(name)
    report("after masking labels and an absent description", after)
    for mask in ("", "*", "labels.a"):
        report(f"the mask {mask!r}", project.patch(name, mask, labels={"a": "4"}))
    report("a page of one has a next", "nextPageToken" in project.get(f"{collection}?pageSize=1"))
    report("a page of 5,000", project.call("GET", f"{collection}?pageSize=5000"))
    for expression in ("labels.a=4", "name:masks", "nonsense("):
        listed = project.call("GET", f"{collection}?filter={quote(expression)}")
        found = len(listed.body.get("certificateMaps", []))
        report(f"the filter {expression}", f"{found} found" if listed.ok else listed)

    assert (after["labels"], after.get("description")) == ({"a": "3"}, None)


def test_consistency(project, report):
    """How soon one object knows of another (no load balancer is attached)"""
    certificate, _, entry = project.served("consistency")

    holders = project.get(certificate).get("usedBy")
    report("usedBy right after the entry's create", holders)
    if not holders:
        time.sleep(5 if project.is_local else 60)
        report("usedBy a while later", project.get(certificate).get("usedBy"))
    report("the entry's state", project.get(entry).get("state"))
    assert project.delete(entry).ok
    report("usedBy right after the entry's delete", project.get(certificate).get("usedBy"))
    report("deleting the certificate at once", project.delete(certificate))


def test_identities_and_project_numbers(project, report):
    """Managed identities, and project numbers in names"""
    identity = {"identity": "spiffe://example.org/ns/default/sa/probe"}
    name = project.name("certificates", "identity")
    report("a managedIdentity certificate", project.create(name, managedIdentity=identity))

    certificate, _, entry = project.served("numbers")
    (rewritten,) = project.get(entry)["certificates"]
    report(f"a reference to {certificate}", rewritten)
    report("the name when read through that reference", project.get(rewritten)["name"])

    assert rewritten.split("/")[2:] == certificate.split("/")[2:]
