"""A certificate's own writes never break a handshake. The unit tests cover each kind of chain."""

from ssl import SSLCertVerificationError

import pytest
from cryptography import x509

from harness import pki
from harness.describe import map_entry, unknown
from harness.handshakes import handshake
from harness.result import advised_allow, assert_mentions
from harness.samples import HOSTNAME, authorization, authorized, entry, trust, trusting
from harness.site import GOOD, INTERMEDIATE, RENEWED, SITES, Site, serving, upload

NAMES = pki.alternative_names(HOSTNAME)
FOR_CLIENTS = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])
MISTAKES = {
    "chain-broken": upload("web", RENEWED, chain=RENEWED.leaf),
    "untrusted": upload("web", pki.renewed(issuer=pki.authority("Pretend Pear"))),
    "wrong-usage": upload("web", pki.custom(NAMES, FOR_CLIENTS, issuer=INTERMEDIATE)),
    "hostname-dropped": upload("web", pki.custom(issuer=INTERMEDIATE)),
}


def test_the_usual_mistakes_are_refused_and_a_renewal_is_seamless(stack, emulator):
    site = Site(stack, emulator, *serving(upload("web", GOOD)))

    with site.visited() as visitor:
        for kind, mistake in MISTAKES.items():
            refused = stack.up(*serving(mistake), ok=False)
            assert refused.writes == []
            assert advised_allow(refused.errors("web")) == [kind]
            assert_mentions(refused.errors("web"), "selfManaged.pemCertificate", "remedy")
        renewal = stack.up(*serving(upload("web", RENEWED)))

    assert visitor.leaves[HOSTNAME] == [GOOD.fingerprint, RENEWED.fingerprint]
    assert renewal.warnings() == ""
    first, *details = renewal.explanation("web", "renewal").splitlines()
    assert len(first) < 80
    assert f"{GOOD.fingerprint[:16]} -> {RENEWED.fingerprint[:16]}" in details[-1]


def test_allow_lifts_a_refusal_and_is_no_change_itself(stack, emulator):
    site = Site(stack, emulator, *serving(upload("web", GOOD)))
    broken = MISTAKES["chain-broken"]
    allow = advised_allow(stack.refusal(*serving(broken)))

    stack.up(*serving(upload("web", GOOD).but(allow=allow))).assert_quiet()
    stack.up(*serving(broken.but(allow=allow))).explanation("web", "chain-broken", "warning")

    with pytest.raises(SSLCertVerificationError):
        handshake(site.port, HOSTNAME, site.roots)


def test_the_write_judges_the_live_certificate_and_not_the_stored_one(stack, emulator):
    site = Site(stack, emulator, *serving(upload("web", GOOD, chain=GOOD.leaf)))
    emulator.patch(stack.id("web"), selfManaged=GOOD.block)

    preview = stack.preview(*serving(MISTAKES["chain-broken"]))
    with site.visited():
        refused = stack.up(ok=False)

    assert "chain-broken" in preview.warnings("web")
    assert advised_allow(refused.errors("web")) == ["chain-broken"]


def test_a_primary_entry_may_lose_some_names_but_not_all(stack, emulator):
    def program(*names):
        web = upload("web", pki.pair(*names, issuer=INTERMEDIATE))
        return [
            SITES,
            web,
            map_entry("all", map=SITES.id, matcher="PRIMARY", certificates=[web.id]),
        ]

    Site(stack, emulator, *program(HOSTNAME, "old.example.com"))

    assert "old.example.com" in stack.preview(*program(HOSTNAME)).warnings("web")
    assert advised_allow(stack.refusal(*program("example.net"))) == ["hostname-dropped"]


def test_a_dropped_name_is_caught_when_the_api_does_not_say_what_uses_it(stack, emulator):
    Site(stack, emulator, *serving(upload("web", GOOD)))
    emulator.configure(omitUsedBy=True)
    elsewhere = serving(upload("web", pki.renewed("example.net", issuer=INTERMEDIATE)))

    assert_mentions(stack.refusal(*elsewhere), "hostname-dropped", "certificateMapEntries/www")

    emulator.fault("permissionDenied", "GET", "*/certificateMaps", times=0)
    assert_mentions(stack.up().warnings("web"), "cannot read", "certificate maps")


def test_a_name_and_its_entry_can_be_added_in_one_up(stack, emulator):
    def program(web, reference=None):
        api = entry("api", SITES, web, hostname="api.example.com")
        return [*serving(web), api.but(certificates=[reference]) if reference else api]

    site = Site(stack, emulator, *serving(upload("web", GOOD)))
    wider = upload("web", pki.renewed(HOSTNAME, "api.example.com", issuer=INTERMEDIATE))

    refusal = stack.refusal(*program(upload("web", GOOD), stack.id("web")))
    assert_mentions(refusal, "api.example.com", "does not cover", "dependsOn")
    stack.preview(*program(wider.but(selfManaged=unknown(wider.inputs["selfManaged"]))))
    assert stack.preview(*program(wider)).changes == {"web": "update", "api": "create"}
    with site.visited():
        stack.up()

    assert handshake(site.port, "api.example.com", site.roots)


def test_a_trust_config_keeps_a_valid_anchor(stack):
    constraints = x509.BasicConstraints(ca=True, path_length=None)
    lapsed = pki.custom(constraints, name="Lapsed Root", days=(-900, -1))
    stack.up(trust())

    refusal = stack.refusal(trust().but(trustStores=trusting(lapsed)))
    allowed = stack.up(trust().but(trustStores=trusting(pki.authority(), GOOD, lapsed)))

    assert advised_allow(refusal) == ["expired"]
    assert_mentions(allowed.warnings("trust"), HOSTNAME, "is a leaf")


def test_a_failing_authorization_is_reported_when_it_is_read_and_never_from_state(stack, emulator):
    stack.up(authorization(), authorized("web", ["example.com"], authorization()))
    emulator.fail(stack.id("web"), reason="CAA", terminal=False)

    assert_mentions(stack.refresh().warnings("web"), "example.com", "CAA")
    assert stack.preview().warnings("web") == ""
