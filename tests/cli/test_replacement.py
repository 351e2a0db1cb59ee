"""Replacements and unfinished creates, where the engine's order of calls could cost an object."""

from harness import pki
from harness.describe import certificate, certificate_map, map_entry
from harness.emulator import path_of
from harness.result import assert_mentions
from harness.samples import HOSTNAME, IDS, entry, sites

TAGS = {"1/env": "prod"}


def serving(web):
    return [sites(), web, entry("entry", sites(), web)]


def test_a_replacement_does_not_bring_back_an_ignored_pair_that_has_expired(stack, emulator):
    stale = pki.pair(HOSTNAME, days=(-100, -1))
    web = certificate("web", selfManaged=stale.block).ignoring("selfManaged")
    stack.up(*serving(web))
    emulator.patch(stack.id("web"), selfManaged=pki.renewed(key="second").block)
    stack.refresh()

    refused = stack.up(*serving(web.but(tags=TAGS)), ok=False)

    assert_mentions(refused.errors("web"), "expired", "selfManaged.pemCertificate")
    assert refused.writes == []


def test_the_predecessor_stays_until_its_successors_create_has_ended(stack, emulator):
    web = certificate("web", selfManaged=pki.pair().block)
    stack.up(*serving(web))
    emulator.fault("hangOperation", "POST", "*/certificates")
    impatient = web.but(tags=TAGS).using(custom_timeouts={"create": "1s", "update": "2s"})
    stack.up(*serving(impatient), ok=False)

    assert stack.up(ok=False).writes == []

    emulator.control("POST", "release")
    stack.up()
    assert emulator.names("certificates") == [stack.id("web")]


def test_a_name_taken_after_our_create_failed_stays_theirs_for_good(stack, emulator):
    emulator.fault("failOperation", "POST", "*/certificateMaps")
    stack.up(sites().but(tags=TAGS), ok=False)
    assert stack.preview(sites()).changes == {"sites": "replace"}
    emulator.create(IDS["sites"], description="someone else's")
    emulator.fault("error", "GET", "*/operations/*", status=404, rpcStatus="NOT_FOUND")

    assert stack.destroy().writes == []
    assert emulator.get(IDS["sites"])["description"] == "someone else's"


def test_an_entry_takes_its_project_from_a_map_that_is_yet_to_be_made(stack, emulator):
    elsewhere = path_of("certificates", "web", project="other")
    emulator.create(elsewhere, selfManaged=pki.pair().block)
    parent = sites().but(project="other")
    child = map_entry("entry", map=parent.id, hostname=HOSTNAME, certificates=[elsewhere])

    assert stack.preview(parent, child).changes == {"sites": "create", "entry": "create"}


def test_a_serving_entry_is_not_deleted_ahead_of_its_map(stack, emulator):
    def program(parent):
        web = certificate("web", selfManaged=pki.pair().block)
        return [parent, web, entry("entry", parent, web)]

    parent = certificate_map("sites").using(delete_before_replace=True)
    stack.up(*program(parent))
    emulator.attach(stack.id("sites"))
    served = stack.id("entry")

    refused = stack.up(*program(parent.but(tags=TAGS)), ok=False)

    assert_mentions(refused.errors("sites"), "in use")
    assert emulator.get(served)["state"] == "ACTIVE"
