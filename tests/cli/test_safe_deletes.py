"""An entry stays while the program serves its host through another entry that does not work yet."""

import pytest

from harness import pki
from harness.describe import certificate_map, map_entry
from harness.result import advised_allow, assert_mentions
from harness.samples import HOSTNAME, authorization, authorized, entry
from harness.site import GOOD, INTERMEDIATE, SITES, Site, upload

WILDCARD = "*.example.com"
AUTH = authorization()
WEB = upload("web", GOOD)
STAR = upload("star", pki.pair(WILDCARD, issuer=INTERMEDIATE))
UNISSUED = authorized("unissued", [WILDCARD], AUTH)


def serve(host, certificate, label="www", parent=SITES):
    """An entry with a generated name. With no `host` it is the PRIMARY one."""
    clients = {"hostname": host} if host else {"matcher": "PRIMARY"}
    return map_entry(label, map=parent.output("name"), certificates=[certificate.id], **clients)


@pytest.mark.parametrize("wider", [WILDCARD, None], ids=["wildcard", "PRIMARY"])
def test_a_widened_entry_takes_over_only_once_its_certificate_is_issued(stack, emulator, wider):
    site = Site(stack, emulator, SITES, WEB, serve(HOSTNAME, WEB))

    with site.visited() as visitor:
        refused = stack.up(AUTH, SITES, UNISSUED, serve(wider, UNISSUED), ok=False)
        emulator.issue(stack.id("unissued"))
        stack.up()

    assert_mentions(refused.errors("www"), "hostname-dropped", HOSTNAME, "does not work for it yet")
    assert len(visitor.leaves[HOSTNAME]) == 2
    assert emulator.names("certificates") == [stack.id("unissued")]


def test_the_wider_entry_can_allow_the_gap(stack, emulator):
    Site(stack, emulator, SITES, WEB, entry("www", SITES, WEB))
    wider = serve(WILDCARD, UNISSUED, "any")

    refusal = stack.up(AUTH, SITES, UNISSUED, wider, ok=False).errors("www")
    allowed = stack.up(AUTH, SITES, UNISSUED, wider.but(allow=advised_allow(refusal)))

    assert_mentions(refusal, f"`allow` goes on each entry that still has {WILDCARD}")
    assert allowed.changes == {"www": "delete", "web": "delete"}
    assert_mentions(allowed.warnings("www"), "hostname-dropped", f"stops serving {HOSTNAME}")


@pytest.mark.parametrize(
    ("old", "new"), [(HOSTNAME, WILDCARD), (WILDCARD, HOSTNAME)], ids=["wider", "narrower"]
)
def test_an_entry_that_changes_its_host_and_its_map_waits_for_the_proxy(stack, emulator, old, new):
    def program(parent, host):
        return [parent, STAR, serve(host, STAR, parent=parent)]

    site = Site(stack, emulator, *program(certificate_map("sites"), old))

    with site.visited():
        refused = stack.up(*program(certificate_map("sites", tags={"1/env": "a"}), new), ok=False)
        emulator.attach(stack.id("sites"), serve=True, proxy="edge")
        stack.up()

    assert_mentions(refused.errors("www"), "hostname-dropped", HOSTNAME, "Point the proxy")
    assert emulator.names("certificateMaps") == [stack.id("sites")]


def test_a_host_is_removed_beside_entries_that_are_not_meant_for_it(stack, emulator):
    shop, other = upload("shop", pki.pair("shop.example.net")), certificate_map("other")
    staying = [SITES, shop, serve(None, shop, "primary")]
    staying += [other, STAR, serve(WILDCARD, STAR, "elsewhere", other)]
    Site(stack, emulator, *staying, WEB, serve(HOSTNAME, WEB))
    emulator.attach(stack.id("other"), proxy="another")

    assert stack.up(*staying).changes == {"www": "delete", "web": "delete"}
