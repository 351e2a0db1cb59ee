"""A child of `Hosts` meets an object that it does not own. Each test follows the error's advice."""

import re

import pytest

from harness import pki
from harness.emulator import path_of, wait_until
from harness.hosts import Team, stored
from harness.result import advised_allow, assert_mentions

APEX, SHOP, BLOG = "example.com", "shop.example.org", "blog.example.org"


@pytest.fixture(autouse=True)
def prompt_issuance(emulator):
    emulator.configure(issueAfterMs=0)


def hosts(name, *names, more=""):
    return f"{name} = gcpcerts.Hosts({name!r}, hosts={ {each: {} for each in names} }, {more})"


def advised(error, name):
    """The input `name` that an error gives, as a keyword argument."""
    return name + "=" + re.search(rf"`{name}: (.*?)`", error, re.DOTALL)[1]


def test_a_second_stack_shares_the_authorization_and_then_the_map(team, new_stack, emulator):
    production = hosts("site", APEX, more='map_name="sites"')
    team.deploy(production)
    team.serve()
    staging = Team(new_stack(), emulator)
    proof = stored(team.stack, "DnsAuthorization", f"site/{APEX}")["id"]

    with team.visited(APEX):
        staging.paste(hosts("site", APEX))
        error = staging.stack.refusal()
        staging.deploy(hosts("site", APEX, more=advised(error, "authorizations")))
        staging.serve()
        with staging.visited(APEX):
            assert emulator.names("dnsAuthorizations") == [proof]

        shop = Team(new_stack(), emulator)
        taken = shop.deploy(hosts("site", SHOP, more='map_name="sites"'), ok=False).errors("site")
        shop.deploy(hosts("site", SHOP, more=advised(taken, "map")))

    with team.visited(APEX, SHOP):
        for message in (error, taken):
            assert_mentions(message, "may belong to another stack", "pulumi import")


def test_hosts_of_one_stack_are_told_how_to_split_and_to_share(team):
    team.deploy(hosts("site", APEX, SHOP, BLOG))
    team.serve()
    site, on_its_map = hosts("site", APEX), "map=site.map_uri"
    shop = hosts("shop", SHOP, BLOG, more=on_its_map)

    def advice_for(*program, name):
        team.paste(*program)
        return advised(team.stack.refusal(), name)

    with team.visited(APEX, SHOP, BLOG):
        adopt = advice_for(site, shop, name="adopt")
        adopted = team.deploy(site, hosts("shop", SHOP, BLOG, more=f"{on_its_map}, {adopt}"))

        proof = advice_for(site, shop, hosts("second", APEX), name="authorizations")
        team.paste(site, shop, hosts("second", APEX, more=f"{proof}, {on_its_map}"))
        assert_mentions(team.stack.refusal(), f"take {APEX} out of `second`")
        shared = team.deploy(site, shop, hosts("second", APEX, more=proof))

    assert (adopted.changes, adopted.writes) == ({"shop": "create"}, [])
    assert shared.changes == {"second": "create", f"second/{APEX}": "create"}


def test_a_renamed_hosts_is_told_to_take_its_old_name_as_an_alias(team):
    team.deploy(hosts("site", APEX))
    team.serve()
    alias = 'opts=pulumi.ResourceOptions(aliases=[pulumi.Alias(name="site")])'

    with team.visited(APEX):
        team.paste(hosts("renamed", APEX))
        error = team.stack.refusal()
        renamed = team.deploy(hosts("renamed", APEX, more=alias))

    assert_mentions(error, "If you renamed `renamed`, add its old name to the `aliases` option")
    assert renamed.writes == []


def test_two_new_hosts_for_one_domain_are_told_to_declare_its_authorization(team, emulator):
    team.paste(hosts("blue", APEX), hosts("green", APEX))
    error = team.stack.refusal()
    proof = f'proof = gcpcerts.DnsAuthorization("proof", domain="{APEX}")'
    given = f'authorizations={{"{APEX}": proof.id}}'

    team.deploy(proof, hosts("blue", APEX, more=given), hosts("green", APEX, more=given))

    assert_mentions(error, f'Declare one DnsAuthorization for "{APEX}"', "`authorizations`")
    assert len(emulator.names("certificates")) == 2


@pytest.mark.parametrize(
    ("collection", "options"),
    [
        ("dnsAuthorizations", ""),
        pytest.param("certificateMapEntries", "opts=explicit", marks=pytest.mark.oldest_cli),
    ],
)
def test_after_pulumi_is_killed_the_advised_import_leads_to_a_clean_up(
    team, emulator, collection, options
):
    settings = f"project={emulator.project!r}, endpoint={emulator.url!r}"
    explicit = f'explicit = pulumi.ResourceOptions(provider=gcpcerts.Provider("own", {settings}))'
    team.paste(explicit, hosts("site", APEX, more=options))
    emulator.fault("hangOperation", "POST", f"*/{collection}")
    command = team.stack.start_up()
    wait_until(lambda: not emulator.pending_faults(), "the create has started")
    command.stop()
    emulator.release()
    team.type("pulumi stack select dev && pulumi cancel --yes")

    error = team.stack.up(ok=False).errors(f"site/{APEX}")
    team.type(re.search(r"pulumi import .*", error)[0] + " --yes")
    finished = team.stack.up()

    assert not [call for call in finished.writes if collection in call.path]
    assert not [call for call in finished.writes if call.method != "POST"]
    assert not [each for each in team.stack.resources() if each.get("protect")]
    team.stack.preview(flags=["--expect-no-changes"])


def test_the_import_advised_for_a_plain_resource_asks_for_its_parent(team, emulator):
    emulator.create(f"projects/{emulator.project}/locations/global/certificateMaps/sites")
    program = """
group = pulumi.ComponentResource("our:index:Group", "group")
gcpcerts.CertificateMap("sites", name="sites", opts=pulumi.ResourceOptions(parent=group))
"""
    command = re.search(r"pulumi import .*", team.deploy(program, ok=False).errors("sites"))[0]

    parent = team.stack.state()["group"]["urn"]
    team.type(command.replace("URN_OF_ITS_PARENT", parent) + " --yes --generate-code=false")

    assert team.stack.up().writes == []


def test_a_copied_authorization_gives_way_to_the_id_in_its_error(team, new_stack, emulator):
    proof = f'proof = gcpcerts.DnsAuthorization("proof", domain={APEX!r}).id'
    site = hosts("site", APEX, more=f"authorizations={{{APEX!r}: proof}}")
    team.deploy(proof, site)
    staging = Team(new_stack(), emulator)

    error = staging.deploy(proof, site, ok=False).errors("proof")
    theirs = re.search(r"(\S+) has the same domain", error)[1]
    staging.deploy(f"proof = {theirs!r}", site)

    assert_mentions(error, "remove this resource and use that id")
    assert emulator.names("dnsAuthorizations") == [theirs]


def test_a_held_certificate_advises_the_allow_of_its_host(team, emulator):
    emulator.configure(issueAfterMs=None)
    held = emulator.create(path_of("certificates", "held"), selfManaged=pki.pair(APEX).block)
    emulator.attach(held, proxy="edge")

    error = team.deploy(hosts("site", APEX), ok=False).errors()
    allowed = {APEX: {"allow": advised_allow(error)}}
    team.deploy(f"gcpcerts.Hosts('site', hosts={allowed})")

    assert_mentions(error, "the certificate held serves", f"on the host {APEX} in `hosts`")
