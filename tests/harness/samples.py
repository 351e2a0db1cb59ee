"""Ordinary resources that many tests start from. Each has its logical name as its fixed name."""

from . import pki
from .describe import (
    certificate,
    certificate_map,
    dns_authorization,
    issuance_config,
    map_entry,
    trust_config,
)
from .emulator import PROJECT, path_of

HOSTNAME = "www.example.com"
CA_POOL = f"projects/{PROJECT}/locations/us-central1/caPools/pool"


def pems(*pairs):
    return [{"pemCertificate": pair.leaf} for pair in pairs]


def trusting(*authorities):
    """A `trustStores` input."""
    return [{"trustAnchors": pems(*authorities)}]


def issued_by(pool):
    """A `certificateAuthorityConfig` input."""
    return {"certificateAuthorityServiceConfig": {"caPool": pool}}


def uploaded(label, pair=None):
    return certificate(label, name=label, selfManaged=(pair or pki.pair()).block)


def rotated(resource, pair):
    return resource.but(selfManaged=pair.block)


def authorization(label="auth", domain="example.com"):
    return dns_authorization(label, name=label, domain=domain)


def authorized(label, domains, *authorizations):
    """A certificate that Google issues by DNS authorization. Its name is generated."""
    references = [each.id for each in authorizations]
    return certificate(label, managed={"domains": domains, "dnsAuthorizations": references})


def sites(label="sites"):
    return certificate_map(label, name=label)


def entry(label, parent, *certificates, hostname=HOSTNAME):
    references = [each.id for each in certificates]
    return map_entry(
        label, name=label, map=parent.output("name"), hostname=hostname, certificates=references
    )


def issuance(label="issuance"):
    return issuance_config(
        label,
        name=label,
        certificateAuthorityConfig=issued_by(CA_POOL),
        keyAlgorithm="ECDSA_P256",
        lifetime="1814400s",
        rotationWindowPercentage=50,
    )


def trust(label="trust"):
    return trust_config(label, name=label, location="global", trustStores=trusting(pki.authority()))


def all_six():
    """One resource of each kind, by logical name."""
    web, parent = uploaded("web"), sites()
    resources = [web, parent, entry("entry", parent, web), authorization(), issuance(), trust()]
    return {resource.label: resource for resource in resources}


IDS = {
    "web": path_of("certificates", "web"),
    "sites": path_of("certificateMaps", "sites"),
    "entry": path_of("certificateMaps", "sites/certificateMapEntries/entry"),
    "auth": path_of("dnsAuthorizations", "auth"),
    "issuance": path_of("certificateIssuanceConfigs", "issuance"),
    "trust": path_of("trustConfigs", "trust"),
}


def create_all_six(emulator, **shared):
    """Makes what `all_six` describes behind Pulumi's back, each with the `shared` fields."""
    for label, resource in all_six().items():
        body = resource.without("name", "location", "map").inputs
        if label == "entry":
            body["certificates"] = [IDS["web"]]
        emulator.create(IDS[label], **body, **shared)
