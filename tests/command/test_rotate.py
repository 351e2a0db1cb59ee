"""`gcpcerts rotate`, on a site that a client keeps connecting to."""

import base64
import re
import shlex
import time

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from harness import pfx, pki
from harness.command import Gcpcerts
from harness.emulator import PROJECT, path_of
from harness.hand_made import REGION, certificate_id
from harness.handshakes import Visitor
from harness.manual import DOCS
from harness.result import assert_mentions
from harness.samples import HOSTNAME
from harness.site import EXPIRED, GOOD, INTERMEDIATE, RENEWED, ROOT, Site, serving, upload

WEB = certificate_id("web")
REKEYED = pki.renewed(key="second", issuer=INTERMEDIATE)
WIDER = pki.renewed(HOSTNAME, "api.example.com", issuer=INTERMEDIATE)
LABELS = {"team": "web", "goog-pulumi-provisioned": "true"}
PERMISSION_OF_COLLECTION = {
    "certificates": "certs",
    "certificateMaps": "certmaps",
    "certificateMapEntries": "certmapentries",
    "operations": "operations",
}


@pytest.fixture
def gcpcerts(tmp_path, fence, emulator):
    """Unlike the other commands, this one may write."""
    yield Gcpcerts(tmp_path, fence, emulator)
    assert [each.path for each in fence.received] == [], "a command reached past the emulator"


@pytest.fixture
def visitor(project):
    """The client of a site that serves the certificate `web`."""
    project.map(attached=False)
    project.serve(project.upload("web", GOOD, labels=LABELS, description="Ours"), hostname=HOSTNAME)
    port = project.emulator.attach(path_of("certificateMaps", "sites"), serve=True)
    return Visitor(project.emulator, port, [HOSTNAME], ROOT.leaf)


def files(gcpcerts, pair, chain=None):
    chain = gcpcerts.file("chain.pem", chain or pair.chain)
    return ["--chain", chain, "--key", gcpcerts.file("key.pem", pair.key)]


def writes(emulator):
    return [(call.method, call.mask) for call in emulator.calls() if call.method != "GET"]


def permission_for(call):
    *_, parent, last = call.path.split("/")
    if last in PERMISSION_OF_COLLECTION:
        return f"{PERMISSION_OF_COLLECTION[last]}.list"
    verb = {"GET": "get", "PATCH": "update"}[call.method]
    return f"{PERMISSION_OF_COLLECTION[parent]}.{verb}"


def assert_speaks_of_flags(text):
    assert not re.search(r"selfManaged|gcpcerts:|`allow|`up`|the program|ignoreChanges", text), text


def test_a_renewal_is_one_patch_and_the_same_pair_again_is_none(gcpcerts, emulator, visitor):
    rotate = ["rotate", "web", *files(gcpcerts, REKEYED)]

    with visitor:
        dry = gcpcerts.json(*rotate, "--dry-run", "--format", "json")
        assert writes(emulator) == []
        done = gcpcerts.run(*rotate)
        again = gcpcerts.json(*rotate, "--format", "json")

    assert dry == {"resource": WEB, "verdict": "would-rotate", "kinds": ["re-key"], "refusal": None}
    assert again == dry | {"verdict": "unchanged", "kinds": []}
    assert done.stdout.startswith("re-key: --chain is a new certificate with a new key\n")
    assert (done.stdout.splitlines()[-1], done.stderr) == (f"{WEB} is rotated", "")
    assert writes(emulator) == [("PATCH", ["selfManaged"])]
    assert visitor.leaves == {HOSTNAME: [GOOD.fingerprint, REKEYED.fingerprint]}
    assert (emulator.get(WEB)["labels"], emulator.get(WEB)["description"]) == (LABELS, "Ours")


@pytest.mark.parametrize(
    ("kind", "pair", "chain"),
    [
        ("chain-broken", RENEWED, RENEWED.leaf),
        ("expired", EXPIRED, None),
        ("untrusted", pki.renewed(issuer=pki.authority("Other Root")), None),
        ("rollback", pki.pair(days=(-85, 5), issuer=INTERMEDIATE), None),
    ],
    ids=["chain-broken", "expired", "untrusted", "rollback"],
)
def test_harm_is_refused_until_the_advised_flag_is_added(
    gcpcerts, emulator, visitor, kind, pair, chain
):
    rotate = ["rotate", "web", *files(gcpcerts, pair, chain)]

    with visitor:
        refused = gcpcerts.run(*rotate, code=1)
        report = gcpcerts.json(*rotate, "--dry-run", "--format", "json", code=1)

    assert (report["verdict"], writes(emulator)) == ("refused", [])
    assert kind in report["kinds"] and report["refusal"] in refused.stderr
    assert_speaks_of_flags(refused.stderr)
    advice = shlex.split(re.search("`(--allow .*)`", refused.stderr)[1])
    assert advice == ["--allow", f"{kind}:{HOSTNAME}"]
    assert gcpcerts.json(*rotate, *advice, "--format", "json")["verdict"] == "rotated"


def test_trusted_roots_let_a_site_move_to_another_private_ca(gcpcerts, project):
    project.upload("web", GOOD)
    other = pki.authority("Other Root")
    rotate = ["rotate", "web", *files(gcpcerts, pki.renewed(issuer=other))]

    assert "add it to --trusted-roots" in gcpcerts.run(*rotate, code=1).stderr
    old_root = ("--trusted-roots", gcpcerts.file("old.pem", ROOT.leaf))
    new_root = ("--trusted-roots", gcpcerts.file("new.pem", other.leaf))
    gcpcerts.run(*rotate, *old_root, code=1)
    gcpcerts.run(*rotate, *old_root, *new_root, "--dry-run")
    gcpcerts.run(*rotate, *new_root, *old_root)


def test_a_certificate_that_starts_in_a_moment_is_waited_for(gcpcerts, emulator, visitor):
    start = time.time() + 3 - GOOD.certificate.not_valid_before_utc.timestamp()
    early = pki.pair(days=(start / 86_400 - 10, 200), issuer=INTERMEDIATE)
    rotate = ["rotate", "web", *files(gcpcerts, early)]

    with visitor:
        said = gcpcerts.run(*rotate, "--dry-run").stdout + gcpcerts.run(*rotate).stdout

    assert_speaks_of_flags(said)
    assert visitor.leaves[HOSTNAME][-1] == early.fingerprint


def test_it_needs_the_permissions_that_the_manual_lists(gcpcerts, emulator, visitor):
    sentence = re.search(
        r"rotate` needs only(.*?)\.\n", (DOCS / "configuration.md").read_text(), re.S
    )
    emulator.configure(operationMs=50)
    before = len(emulator.calls())

    gcpcerts.run("rotate", "web", *files(gcpcerts, RENEWED))

    used = {permission_for(call) for call in emulator.calls()[before:]}
    assert used == set(re.findall("`(.*?)`", sentence[1]))


def test_an_outage_is_retried(gcpcerts, emulator, visitor):
    emulator.fault("error", "PATCH", status=503)

    gcpcerts.run("rotate", "web", *files(gcpcerts, RENEWED))

    assert [call.status for call in emulator.calls() if call.method == "PATCH"] == [503, 200]


def test_every_form_of_the_live_pair_is_no_change(gcpcerts, project, tmp_path):
    project.upload("web", GOOD)
    passphrase = pfx.new_passphrase()
    bundle = [RENEWED.certificate, INTERMEDIATE.certificate, ROOT.certificate]
    for name, contents in {
        "modern.pfx": pfx.by_cryptography(RENEWED, passphrase),
        "legacy.pfx": pfx.by_openssl(RENEWED, passphrase),
        "chain.p7b": pkcs7.serialize_certificates(bundle, Encoding.DER),
        "chain.b64": base64.b64encode(RENEWED.chain.encode()),
        "locked.key": pfx.encrypted_key(RENEWED, passphrase).encode(),
        "both.pem": (RENEWED.traditional_key + RENEWED.chain).encode("utf-16"),
        "passphrase": f"{passphrase}\n".encode(),
    }.items():
        (tmp_path / name).write_bytes(contents)

    def verdict(flags):
        flags = [*flags.split(), "--passphrase-file=passphrase", "--format=json"]
        return gcpcerts.json("rotate", "web", *flags)["verdict"]

    assert verdict("--pkcs12 modern.pfx") == "rotated"
    for flags in [
        "--pkcs12 legacy.pfx",
        "--chain modern.pfx --key modern.pfx",
        "--chain chain.p7b --key locked.key",
        "--chain chain.b64 --key both.pem",
        "--chain both.pem --key both.pem",
    ]:
        assert verdict(flags) == "unchanged", flags
    locked = ["rotate", "web", "--pkcs12", "modern.pfx"]
    assert "Pass --passphrase-file" in gcpcerts.error(*locked)
    assert "passphrase is wrong" in gcpcerts.error(*locked, "--passphrase-file=chain.b64")
    assert "cannot read" in gcpcerts.error(*locked, "--passphrase-file", passphrase)


def test_a_certificate_is_named_by_its_location_or_its_full_id(gcpcerts, project):
    regional = project.upload("web", GOOD, location=REGION)
    flags = [*files(gcpcerts, RENEWED), "--dry-run", "--format=json"]
    by_number = f"--project={project.emulator.project_number()}"

    for name in (["web", "--location", REGION], [regional, by_number]):
        assert gcpcerts.json("rotate", *name, *flags)["resource"] == regional
    gcpcerts.env["GOOGLE_PROJECT"] = "other"
    assert gcpcerts.json("rotate", regional, *flags)["resource"] == regional


def test_any_other_failure_has_code_two_and_writes_nothing(gcpcerts, emulator, project):
    project.upload("web", GOOD)
    project.order("managed", "ACTIVE")
    chain, key = gcpcerts.file("chain", RENEWED.chain), gcpcerts.file("key", RENEWED.key)
    pair = ["--chain", chain, "--key", key]
    other_key, live = gcpcerts.file("other", REKEYED.key), gcpcerts.file("live", GOOD.chain)
    issuers = gcpcerts.file("issuers", INTERMEDIATE.chain)

    for arguments, words in [
        (["absent", *pair], "never creates"),
        (["managed", *pair], "renewed by Google"),
        (["a/b", *pair], "a short name"),
        ([path_of("certificateMaps", "web"), *pair], "a short name"),
        (["web", "--location", "-", *pair], "--location must be"),
        ([WEB, "--location", REGION, *pair], "--location differs from"),
        ([WEB, "--project", "other", *pair], f"{PROJECT} and other are different"),
        (["web", "--allow", "expird", *pair], "no kind of change"),
        (["web", "--chain", chain], "--key <FILE>"),
        (["web", "--chain", chain, "--key", other_key], "--key does not match"),
        (["web", "--chain", live, "--key", other_key], "--key does not match"),
        (["web", "--chain", issuers, "--key", key], "--chain holds only CA certificates"),
        (["web", "--chain", key, "--key", chain], "swap them back"),
        (["web", "--chain", "/absent.pem", "--key", key], "--chain: cannot read /absent.pem"),
        (["web", "--chain", chain, "--key", RENEWED.key], "--key: cannot read"),
        (["web", "--pkcs12", chain], "with --chain and --key"),
    ]:
        error = gcpcerts.error("rotate", *arguments)
        assert words in error, arguments
        assert_speaks_of_flags(error)
    assert writes(emulator) == []


def test_a_failed_call_is_no_refusal_whatever_the_server_says(gcpcerts, emulator, visitor):
    # With a longer chain, the echo would be cut off before the key.
    pair = files(gcpcerts, RENEWED, RENEWED.leaf)
    rotate = ["rotate", "web", "--format=json", "--allow=chain-broken", *pair]

    emulator.fault("error", "PATCH", status=400, message="This is refused", echo=True)
    assert_mentions(gcpcerts.error(*rotate), "cannot update", "[secret]")
    emulator.fault("error", "GET", "*/certificateMaps", status=400)
    assert_mentions(gcpcerts.error(*rotate), "Nothing was written", "--allow")
    emulator.configure(tokens=["another"])
    assert "GOOGLE_OAUTH_ACCESS_TOKEN" in gcpcerts.error(*rotate)


def test_the_owning_stack_stays_clean_and_takes_a_change_of_names(gcpcerts, stack, emulator):
    def program(name, pair):
        return serving(upload("web", pair).but(name=name).ignoring("selfManaged"))

    due = pki.pair(days=(-80, 10), issuer=INTERMEDIATE)
    site = Site(stack, emulator, *program("web", due))
    wider = ["--format=json", *files(gcpcerts, WIDER)]

    with site.visited() as visitor:
        refused = gcpcerts.json("rotate", "web", *wider, "--allow=names-added", code=1)
        gcpcerts.run("rotate", "web", *files(gcpcerts, REKEYED))
        stack.preview(flags=["--expect-no-changes"]).assert_quiet()
        stack.refresh(flags=["--expect-no-changes"]).assert_quiet()
        assert stack.preview(flags=["--expect-no-changes"]).warnings() == ""
        stack.up(*program("web-2", WIDER))
        followed = gcpcerts.json("rotate", "web-2", "--format=json", *files(gcpcerts, WIDER))

    assert (refused["kinds"], followed["verdict"]) == (["names-added"], "unchanged")
    assert_mentions(refused["refusal"], "api.example.com", "another `name`", "point this command")
    assert visitor.leaves[HOSTNAME] == [each.fingerprint for each in (due, REKEYED, WIDER)]
