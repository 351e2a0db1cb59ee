from pathlib import Path

import pulumi
from pulumi_gcp import certificatemanager

web = certificatemanager.Certificate(
    "web",
    description=pulumi.Config().get("description"),
    labels={"team": "web"},
    self_managed=certificatemanager.CertificateSelfManagedArgs(
        pem_certificate=Path("chain.pem").read_text(),
        pem_private_key=Path("key.pem").read_text(),
    ),
)

auth = certificatemanager.DnsAuthorization("auth", name="auth", domain="example.org")
managed = certificatemanager.Certificate(
    "managed",
    managed=certificatemanager.CertificateManagedArgs(
        domains=[auth.domain], dns_authorizations=[auth.id]
    ),
)

sites = certificatemanager.CertificateMap("sites")
certificatemanager.CertificateMapEntry(
    "entry", map=sites.name, matcher="PRIMARY", certificates=[web.id, managed.id]
)

certificatemanager.CertificateIssuanceConfig(
    "issuance",
    certificate_authority_config={
        "certificate_authority_service_config": {
            "ca_pool": "projects/demo-project/locations/us-central1/caPools/pool"
        }
    },
    key_algorithm="RSA_2048",
    lifetime="1814400s",
    rotation_window_percentage=34,
)

anchor = certificatemanager.TrustConfigTrustStoreTrustAnchorArgs(
    pem_certificate=Path("ca.pem").read_text()
)
certificatemanager.TrustConfig(
    "trust",
    location="global",
    trust_stores=[certificatemanager.TrustConfigTrustStoreArgs(trust_anchors=[anchor])],
)

pulumi.export("names", web.san_dnsnames)
pulumi.export("record", auth.dns_resource_records[0].data)
