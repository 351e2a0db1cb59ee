from pathlib import Path

import pulumi
import pulumi_gcpcerts as certs

config = pulumi.Config()

uploaded = certs.Certificate(
    "uploaded",
    name="uploaded",
    scope=config.get("scope"),
    self_managed={
        "pem_certificate": Path("chain.pem").read_text(),
        "pem_private_key": Path("key.pem").read_text(),
    },
)

authorization = certs.DnsAuthorization("authorization", domain="example.org")
public = certs.Certificate(
    "public",
    managed={
        "domains": config.require_object("domains"),
        "dns_authorizations": [authorization.id],
    },
)

issuance = certs.CertificateIssuanceConfig(
    "issuance",
    certificate_authority_config={
        "certificate_authority_service_config": {"ca_pool": config.require("caPool")}
    },
    key_algorithm="ECDSA_P256",
    lifetime="30d",
    rotation_window_percentage=66,
)
private = certs.Certificate(
    "private",
    managed={"domains": ["internal.example.net"], "issuance_config": issuance.id},
)

balanced = certs.Certificate(
    "balanced",
    managed={"domains": ["lb.example.net"]},
    wait_for_active=config.get_bool("waitForBalanced"),
)

sites = certs.CertificateMap("sites")
for label, hostname, certificate in [
    ("www", "www.example.com", uploaded),
    ("apex", authorization.domain, public),
    ("internal", "internal.example.net", private),
    ("lb", "lb.example.net", balanced),
]:
    certs.CertificateMapEntry(
        label, map=sites.name, hostname=hostname, certificates=[certificate.id]
    )

certs.TrustConfig(
    "clients",
    location=issuance.location,
    trust_stores=[{"trust_anchors": [{"pem_certificate": Path("ca.pem").read_text()}]}],
)

pulumi.export("map", sites.uri)
pulumi.export("record", authorization.dns_resource_records[0].data)
pulumi.export("fingerprint", uploaded.fingerprint_sha256)
pulumi.export("state", public.managed.state)
