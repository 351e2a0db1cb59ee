"""A site that the emulator serves over TLS, for tests in which a client connects during `up`."""

from . import pki
from .describe import certificate, secret
from .handshakes import Visitor
from .samples import HOSTNAME, entry, sites

ROOT = pki.authority()
INTERMEDIATE = pki.authority("Intermediate", ROOT)
GOOD = pki.pair(issuer=INTERMEDIATE)
RENEWED = pki.renewed(issuer=INTERMEDIATE)
EXPIRED = pki.pair(days=(-100, -5), issuer=INTERMEDIATE)
SITES = sites()


def upload(label, pair, chain=None):
    """An uploaded certificate with a generated name, so that it can be replaced side by side."""
    block = {"pemCertificate": chain or pair.chain, "pemPrivateKey": secret(pair.key)}
    return certificate(label, selfManaged=block)


def serving(*certificates, **inputs):
    """A program whose one entry, `www`, has these certificates and these further inputs."""
    return [SITES, *certificates, entry("www", SITES, *certificates).but(**inputs)]


class Site:
    """Deploys `program`, and attaches its map `sites` to a proxy that serves it."""

    def __init__(self, stack, emulator, *program):
        self.roots = ROOT.leaf + emulator.roots()
        stack.config["trustedRoots"] = self.roots
        stack.up(*program)
        self.port = emulator.attach(stack.id("sites"), serve=True, proxy="edge")

    def visited(self, *hostnames):
        """A block during which an OpenSSL client keeps connecting, and must never fail."""
        return Visitor(self.port, hostnames or [HOSTNAME], self.roots)
