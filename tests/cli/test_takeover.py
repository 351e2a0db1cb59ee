"""A proxy follows the program to a new map or certificate, while a client connects."""

import re
from fnmatch import fnmatch

import pytest

from harness import pki
from harness.edge import edge_of
from harness.emulator import CLASSIC_LIST, wait_until
from harness.manual import Reader
from harness.paths import PROGRAMS
from harness.result import advised_allow, assert_mentions
from harness.site import GOOD, INTERMEDIATE

APEX, WWW, STAGING, ORG = "example.com", "www.example.com", "staging.example.com", "www.example.org"

HELPERS = """
import pulumi_gcp as gcp

def record(label, cname):
    fields = {"name": cname.name, "type": cname.type, "rrdatas": [cname.data]}
    return gcp.dns.RecordSet(label, managed_zone="zone", **fields)

def proxy(label="edge", **certificates):
    gcp.compute.TargetHttpsProxy(label, url_map="routes", **certificates)

def upload(**inputs):
    chain, key = Path("cert.pem").read_text(), Path("key.pem").read_text()
    pair = {"pem_certificate": chain, "pem_private_key": key}
    return gcpcerts.Certificate("upload", self_managed=pair, **inputs).id
"""
# As 0.3.0's example had it, `Hosts` makes the authorization, and the program makes its record.
OWN_AUTHORIZATION = """
tls = gcpcerts.Hosts("site", hosts={{{host!r}: {settings}}}, {hosts})
record("proof", tls.dns_records[{host!r}])
proxy(certificate_map=tls.map_uri, {proxy})
"""
PLAIN_MAP = f"""
old = gcpcerts.CertificateMap("old")
www = gcpcerts.CertificateMapEntry("www", map=old.name, hostname={WWW!r}, certificates=[upload()])
proxy(certificate_map=www.id.apply(lambda _: old.id))
"""


def managed(host, settings="{}", hosts="", proxy=""):
    return OWN_AUTHORIZATION.format(host=host, settings=settings, hosts=hosts, proxy=proxy)


def uploaded(map_name):
    hosts = f'{{{WWW!r}: {{"certificates": [upload()]}}}}'
    tls = f'gcpcerts.Hosts("site", hosts={hosts}, map_name={map_name!r})'
    return f"proxy(certificate_map={tls}.map_uri)"


@pytest.fixture
def edge(stack, emulator):
    with edge_of(stack, emulator) as running:
        yield running


@pytest.fixture
def write(stack, emulator):
    """Makes the given code the program. `upload()` gives it a certificate for www."""
    reader = Reader(stack, emulator)
    reader.save_pair(GOOD)
    return lambda *code: reader.paste(HELPERS, *code)


def classic_lists(result):
    return [call for call in result.calls if fnmatch(call.path, CLASSIC_LIST)]


@pytest.mark.parametrize(("language", "move_ms"), [("python", 2000), ("typescript", 0)])
def test_one_up_moves_from_a_classic_certificate_and_from_a_map(
    new_stack, emulator, language, move_ms
):
    stack = new_stack(program=PROGRAMS / "takeover" / language)
    stack.config["takeover:classic"] = emulator.add_classic("legacy", APEX, WWW)
    Reader(stack, emulator).save_pair(pki.pair(ORG, issuer=INTERMEDIATE))
    with edge_of(stack, emulator) as edge:
        stack.up()
        old = {*emulator.everything()}
        emulator.configure(proxyMoveMs=move_ms)
        stack.config["takeover:moved"] = True

        with edge.visited("classic", APEX, WWW) as com, edge.visited("mapped", ORG) as org:
            moved = edge.up()
            wait_until(lambda: len(com.leaves[WWW]) == 2, "the classic certificate has retired")

    assert len(org.leaves[ORG]) == 2
    assert old.isdisjoint(emulator.everything())
    assert len(classic_lists(moved)) == 1
    assert moved.warnings() == ""


@pytest.mark.parametrize("origin", ["classic", "plain map", "other mapName"])
def test_hosts_stops_for_its_own_record_and_its_advice_finishes_the_move(
    stack, emulator, edge, write, origin
):
    if origin == "classic":
        held = f"ssl_certificates=[{emulator.add_classic('legacy', pair=GOOD)!r}]"
        before, after = f"proxy({held})", managed(WWW, proxy=held)
    else:
        before = PLAIN_MAP if origin == "plain map" else uploaded("old")
        after = managed(WWW, hosts='map_name="new"')
    write(before)
    stack.up()
    write(after)

    with edge.visited("edge", WWW) as visitor:
        error = stack.up(ok=False).errors()
        make_records, finish = re.findall(r"`(pulumi up.*?)`", error)
        # A shell runs each with its preview. The first ends with the same error.
        stack.shell(f"! {make_records} --yes")
        assert edge.history == [("proxy", "edge"), ("record", "proof")]
        edge.issue()
        stack.shell(f"{finish} --yes")

    assert_mentions(
        error, "the site stays up", "also ends with errors", f"_acme-challenge.{WWW}. CNAME"
    )
    assert len(visitor.leaves[WWW]) == 2
    assert len(emulator.names("certificates")) == len(emulator.names("certificateMaps")) == 1


def test_a_quick_move_to_a_map_that_works_at_once_is_not_refused(stack, emulator, edge, write):
    write(uploaded("old"))
    stack.up()
    write(uploaded("new"))

    with edge.visited("edge", WWW):
        stack.up()

    assert [name.rpartition("/")[2] for name in emulator.names("certificateMaps")] == ["new"]


def test_replacing_a_certificate_that_a_proxy_holds_waits_for_issuance(
    stack, emulator, edge, write
):
    write(f"""
proof = gcpcerts.DnsAuthorization("proof", domain={WWW!r})
web = gcpcerts.Certificate(
    "web",
    managed={{"domains": [{WWW!r}], "dns_authorizations": [proof.id]}},
    opts=pulumi.ResourceOptions(depends_on=[record("proof", proof.dns_resource_records[0])]),
)
proxy(certificate_manager_certificates=[web.id])
""")
    stack.up()
    edge.issue()

    with edge.visited("edge", WWW) as visitor:
        edge.up("--replace", stack.state()["web"]["urn"])

    assert len(visitor.leaves[WWW]) == 2
    assert emulator.names("certificates") == [stack.id("web")]


def test_replacing_a_certificate_that_a_proxy_holds_keeps_all_its_names(
    stack, emulator, edge, write
):
    reader = Reader(stack, emulator)
    write("proxy(certificate_manager_certificates=[upload()])")
    reader.save_pair(pki.pair(WWW, APEX, issuer=INTERMEDIATE))
    stack.up()
    reader.save_pair(GOOD)
    flags = ["--replace", stack.state()["upload"]["urn"]]

    with edge.visited("edge", APEX, WWW):
        error = stack.up(flags=flags, ok=False).errors()
    write(f"proxy(certificate_manager_certificates=[upload(allow={advised_allow(error)})])")
    with edge.visited("edge", WWW) as visitor:
        stack.up(flags=flags)

    assert advised_allow(error) == [f"hostname-dropped:{APEX}"]
    assert len(visitor.leaves[WWW]) == 2


def test_a_second_load_balancer_is_held_until_it_has_the_advised_allow(
    stack, emulator, edge, write
):
    wildcard = emulator.add_classic(
        "production", pair=pki.pair("*.example.com", issuer=INTERMEDIATE)
    )
    production = f'proxy("production", ssl_certificates=[{wildcard!r}])'
    write(production, managed(STAGING))

    preview = stack.preview()
    error = stack.up(flags=["--continue-on-error"], ok=False).errors()
    assert ("proxy", "edge") not in edge.history
    write(production, managed(STAGING, settings={"allow": advised_allow(error)}))
    with edge.visited("production", STAGING):
        stack.up()
        edge.issue()

    with edge.visited("edge", STAGING):
        for said in (preview.warnings(), error):
            assert_mentions(said, "classic certificate production", "second load balancer")
            assert advised_allow(said) == [f"not-issued:{STAGING}"]
            assert "waitForActive" not in said


def test_only_wait_for_active_holds_up_a_host_that_nothing_is_seen_to_serve(
    stack, emulator, edge, write
):
    emulator.fault("permissionDenied", "GET", CLASSIC_LIST, times=0)
    write(
        managed(WWW, hosts=f"primary={WWW!r}"),
        f"""
proof = gcpcerts.DnsAuthorization("org", domain={ORG!r})
patient = gcpcerts.Hosts(
    "patient",
    hosts={{{ORG!r}: {{}}}},
    authorizations={{{ORG!r}: proof.id}},
    wait_for_active=True,
    opts=pulumi.ResourceOptions(depends_on=[record("org", proof.dns_resource_records[0])]),
)
proxy("patient", certificate_map=patient.map_uri)
""",
    )

    deployed = edge.up()

    assert ("issued", WWW) not in edge.history
    assert edge.history.index(("issued", ORG)) < edge.history.index(("proxy", "patient"))
    edge.issue()
    with edge.visited("edge", WWW), edge.visited("patient", ORG):
        (warning,) = deployed.messages(severity="warning")
    assert_mentions(warning, "classic certificates", "compute.sslCertificates.list")
    assert len(classic_lists(deployed)) == 1
