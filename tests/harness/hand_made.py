"""A project that grew without Pulumi: 40 certificates of every kind and state, and all the rest."""

from cryptography import x509

from . import pki
from .emulator import path_of
from .samples import CA_POOL, issued_by, trusting

REGION = "us-central1"
IS_CA = x509.BasicConstraints(ca=True, path_length=None)
CLIENT_ONLY = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])
SERVER_ONLY = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])


def host(name):
    return f"{name}.example.com"


def certificate_id(name, location="global"):
    return path_of("certificates", name, location)


def entry_id(name, parent="sites"):
    return path_of("certificateMaps", f"{parent}/certificateMapEntries/{name}")


def authority(name, days, issuer=None):
    return pki.custom(IS_CA, name=name, key=name, days=days, issuer=issuer)


class HandMade:
    """Makes objects behind Pulumi's back, and keeps their ids."""

    def __init__(self, emulator):
        self.emulator = emulator
        self.ids = []

    def create(self, name, /, **body):
        self.ids.append(self.emulator.create(name, **body))
        return name

    def upload(self, name, pair=None, chain=None, location="global", **body):
        pair = pair or pki.pair(host(name))
        block = pair.block | {"pemCertificate": chain or pair.chain}
        return self.create(certificate_id(name, location), selfManaged=block, **body)

    def order(self, name, state, location="global", **managed):
        managed = {"domains": [host(name)]} | managed
        ordered = self.create(certificate_id(name, location), managed=managed)
        if state == "ACTIVE":
            self.emulator.issue(ordered)
        elif state == "FAILED":
            self.emulator.fail(ordered, reason="CAA")
        return ordered

    def map(self, name="sites", attached=True, **body):
        created = self.create(path_of("certificateMaps", name), **body)
        if attached:
            self.emulator.attach(created)

    def serve(self, *certificates, parent="sites", **body):
        """Adds an entry that has the name and the host of its first certificate."""
        name = certificates[0].rpartition("/")[2]
        body = body or {"hostname": host(name)}
        return self.create(entry_id(name, parent), certificates=certificates, **body)

    def fill(self):
        self.map(labels={"team": "web"}, description='The "main" load balancer')
        self.map("staging", attached=False)
        self._upload_sound()
        self._upload_faulty()
        self._order_managed()
        for name, location, anchors in [
            ("mtls", "global", [pki.authority(), authority("Old Root", (-900, -5))]),
            ("lapsed", "global", [authority("Old Root", (-900, -5))]),
            ("2-ending", REGION, [authority("Ending Root", (-900, 12))]),
        ]:
            self.create(path_of("trustConfigs", name, location), trustStores=trusting(*anchors))
        return self

    def _upload_sound(self):
        # These names are keywords, or differ only in what an identifier cannot hold.
        for name in ["www", "api", "class", "import", "pulumi", "a-b", "a--b"]:
            self.serve(self.upload(name, labels={"team": "web"}))
        self.serve(self.upload("wild", pki.pair("*.example.com")), hostname="*.example.com")
        self.serve(self.upload("fallback"), matcher="PRIMARY")
        self.serve(self.upload("rsa", pki.pair(host("rsa"), kind="rsa2048")))
        self.serve(self.upload("short-lived", pki.pair(host("short-lived"), days=(-2, 5))))
        self.upload("www", location=REGION)
        self.upload("edge", scope="EDGE_CACHE")
        self.upload("everywhere", scope="ALL_REGIONS")
        client = pki.custom(CLIENT_ONLY, name="client", issuer=pki.authority())
        self.upload("client", client, scope="CLIENT_AUTH")
        self.upload("spare", pki.pair(host("spare"), days=(-80, 10)))

    def _upload_faulty(self):
        def issued(name, *extensions, **options):
            names = pki.alternative_names(host(name))
            return pki.custom(names, *extensions, name=host(name), **options)

        root = pki.authority()
        middle = pki.authority("Test Intermediate", root)
        for name, pair in {
            "expired": issued("expired", days=(-90, -3), issuer=root),
            "early": issued("early", days=(3, 90), issuer=root),
            "expiring": issued("expiring", days=(-80, 10), issuer=root),
            "old-middle": issued("old-middle", issuer=authority("Old CA", (-900, -1), root)),
            "ending-middle": issued("ending-middle", issuer=authority("Late CA", (-900, 9), root)),
            "not-server": issued("not-server", CLIENT_ONLY, issuer=root),
            "self-signed": issued("self-signed"),
            "other-root": issued("other-root", issuer=pki.authority("Other Root")),
        }.items():
            self.serve(self.upload(name, pair))
        lone, mixed = issued("lone", issuer=middle), issued("mixed", issuer=middle)
        self.serve(self.upload("lone", lone, lone.leaf))
        self.serve(self.upload("mixed", mixed, mixed.leaf + pki.authority("Other Root").leaf))
        lapsed = issued("lapsed", days=(-90, -3), issuer=root)
        self.upload("lapsed", lapsed)
        self.upload("lapsed", lapsed, location=REGION)
        self.upload("lapsed-edge", lapsed, scope="EDGE_CACHE")
        self.upload("not-client", issued("x", SERVER_ONLY, issuer=root), scope="CLIENT_AUTH")

    def _order_managed(self):
        def authorized(name, location="global"):
            created = self.create(path_of("dnsAuthorizations", name, location), domain=host(name))
            return {"dnsAuthorizations": [created], "location": location}

        private = self.create(
            path_of("certificateIssuanceConfigs", "private"),
            certificateAuthorityConfig=issued_by(CA_POOL),
            keyAlgorithm="ECDSA_P256",
            lifetime="1814400s",
            rotationWindowPercentage=50,
        )
        self.serve(self.order("by-proxy", "ACTIVE"))
        self.serve(self.order("by-dns", "ACTIVE", **authorized("by-dns")))
        self.serve(self.order("by-ca", "ACTIVE", issuanceConfig=private))
        self.serve(self.order("pending", "PROVISIONING"))
        self.serve(self.order("moving", "PROVISIONING"), certificate_id("wild"))
        self.serve(self.order("staged", "PROVISIONING"), parent="staging")
        self.serve(self.order("refused", "FAILED"))
        self.order("abandoned", "FAILED")
        self.order("regional", "ACTIVE", **authorized("regional", REGION))
        identity = {"identity": "spiffe://example.com/ns/web/sa/web"}
        self.create(certificate_id("identity", REGION), managedIdentity=identity)
