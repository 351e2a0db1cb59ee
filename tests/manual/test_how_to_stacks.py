"""Follows the how-tos about whole stacks, with the code that their pages show."""

import json
import sys

from harness import gcp, pki
from harness.commands import assert_passes, compile_typescript
from harness.emulator import path_of, secret_path
from harness.hosts import Team, issue_where_records_exist
from harness.manual import IMPORTS, blocks_of, code_in
from harness.paths import ROOT
from harness.samples import IDS, create_all_six
from harness.site import EXPIRED, GOOD, RENEWED

PLAIN_RESOURCES = """
proof = gcpcerts.DnsAuthorization("proof", domain="example.com")
by_dns = {"domains": ["example.com"], "dns_authorizations": [proof.id]}
managed = gcpcerts.Certificate("managed", managed=by_dns)
sites = gcpcerts.CertificateMap("sites")
ids = [managed.id]
gcpcerts.CertificateMapEntry("apex", map=sites.name, hostname="example.com", certificates=ids)
"""


def writes(emulator):
    return [call for call in emulator.calls() if call.method != "GET"]


def test_run_it_in_a_pipeline(reader, emulator):
    preview, deploy, renew, workflow = code_in("how-to/ci.md")
    _, program, _ = code_in("how-to/renew.md", "Secret Manager and a scheduled `up`")
    reader.paste(program, program.replace("web", "shop"))

    def deliver(name, pair):
        emulator.add_secret_version(secret_path(f"{name}-key"), pair.key)
        emulator.add_secret_version(secret_path(f"{name}-chain"), pair.chain)

    deliver("web", GOOD)
    deliver("shop", GOOD)
    assert "3 to create" in reader.type(preview)
    reader.type(deploy)
    deliver("web", EXPIRED)
    deliver("shop", RENEWED)
    assert "This is refused" in reader.type(f"! {renew}")

    live = [emulator.get(reader.stack.id(name))["pemCertificate"] for name in ("web", "shop")]
    assert live == [GOOD.chain, RENEWED.chain]
    assert_passes("actionlint", reader.save("audit.yml", workflow))
    audit = workflow.rpartition("run: ")[2]
    assert "0 errors" in reader.type(f"GOOGLE_PROJECT={emulator.project} {audit}")


def test_share_a_site_between_stacks(team, new_stack, emulator):
    owner, pull_request, staging, _ = code_in("how-to/several-stacks.md")
    second, third = Team(new_stack(), emulator), Team(new_stack(), emulator)
    team.deploy(owner)
    issue_where_records_exist(emulator)
    team.serve()
    owned = emulator.everything()

    with team.visited("example.com"):
        second.deploy(pull_request)
        issue_where_records_exist(emulator)
        with team.visited("dev.example.com"):
            assert len(emulator.names("certificates")) == 2
        second.stack.destroy()
        assert emulator.everything() == owned

        third.deploy_while_google_issues(staging)
        third.serve()
        with third.visited("example.com"):
            assert len(emulator.names("dnsAuthorizations")) == 1


def test_move_an_authorization_out_of_hosts(team):
    (program,) = code_in("how-to/several-stacks.md", "Move an authorization out of `Hosts`")
    team.deploy("""
tls = gcpcerts.Hosts("site", hosts={"example.com": {}})
make_record("example.com", tls.dns_records["example.com"])
""")

    team.deploy(program).assert_quiet()

    assert team.stack.state()["example"]["type"] == "gcpcerts:index:DnsAuthorization"


def test_mock_hosts_in_a_unit_test(tmp_path):
    """The program is the reference's example of `Hosts`."""
    in_python, in_typescript = code_in("how-to/unit-tests.md")
    example = dict(blocks_of((ROOT / "provider/src/components/docs/hosts.md").read_text()))
    show = "pulumi.Output.concat(tls.map_uri, tls.dns_records['example.com'].data).apply(print)"
    checks = f"pulumi.runtime.test(lambda: {show})()"
    (tmp_path / "check.py").write_text("\n".join([IMPORTS, in_python, example["python"], checks]))
    (tmp_path / "program.ts").write_text(example["typescript"])
    (tmp_path / "check.mts").write_text(f"""import * as pulumi from "@pulumi/pulumi";
{in_typescript}
const program = await import("./program.js");
pulumi.concat(program.forTheProxy, program.record.data).apply(console.log);
""")
    compile_typescript(tmp_path, "check.mts", "program.ts")

    for command in ([sys.executable, "check.py"], ["node", "check.mjs"]):
        assert assert_passes(*command, cwd=tmp_path) == "//mapproof.\n"


def test_import_a_whole_project(reader, emulator):
    everything, the_rest = code_in("how-to/import.md", "A whole project")
    create_all_six(emulator)
    reader.paste()

    reader.type(everything)
    later = emulator.create(path_of("certificateMaps", "later"))
    listed = json.loads(reader.type(the_rest))

    assert {each["id"] for each in reader.stack.resources()} == set(IDS.values())
    assert [each["id"] for each in listed["resources"]] == [later]
    assert writes(emulator) == []


def test_import_one_object(reader, emulator):
    (command,) = code_in("how-to/import.md", "One object")
    emulator.create(IDS["web"], selfManaged=pki.pair().block)

    assert 'gcpcerts.Certificate("web"' in reader.type(command)

    assert reader.stack.id("web") == IDS["web"]


def test_move_plain_resources_into_hosts(reader):
    (program,) = code_in("how-to/import.md", "Move plain resources into `Hosts`")
    reader.deploy(PLAIN_RESOURCES)

    adopted = reader.deploy(program)

    assert (adopted.changes, adopted.writes) == ({"site": "create"}, [])


def test_move_over_from_pulumi_gcp(reader, emulator):
    save, new_import, deploy, refresh = code_in("how-to/move-from-pulumi-gcp.md")
    state = gcp.State(reader.stack, emulator)
    state.add("CertificateMap", "sites", {"name": "sites"})
    state.load()
    del reader.stack.config["project"]

    reader.type(save)
    reader.save("__main__.py", new_import + 'certificatemanager.CertificateMap("sites")')
    reader.type(deploy)
    printed = reader.type(refresh)

    assert printed.strip().endswith("2 unchanged")
    assert reader.stack.state()["sites"]["outputs"]["uri"].endswith(IDS["sites"])
    assert writes(emulator) == []
