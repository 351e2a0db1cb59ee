"""Google's own client works against the emulator, and Pulumi imports what it made."""

import json
import subprocess
import sys

import pytest

from harness import pki
from harness.describe import certificate
from harness.emulator import path_of
from harness.samples import CA_POOL, HOSTNAME, IDS, all_six, pems, rotated

pytestmark = pytest.mark.gcloud


@pytest.fixture
def gcloud(tmp_path, fence, emulator):
    """Runs `gcloud certificate-manager ...`, and returns the JSON that it prints."""
    env = fence.environment(tmp_path) | {
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CERTIFICATEMANAGER": f"{emulator.url}/",
        "CLOUDSDK_AUTH_ACCESS_TOKEN": emulator.token,
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
        "CLOUDSDK_CONFIG": str(tmp_path / "gcloud"),
        "CLOUDSDK_CORE_DISABLE_PROMPTS": "true",
        "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
        "CLOUDSDK_CORE_PROJECT": emulator.project,
        "CLOUDSDK_PYTHON": sys.executable,
    }

    def run(line):
        command = ["gcloud", "certificate-manager", *line.split(), "--format=json"]
        done = subprocess.run(
            command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "null")

    return run


def pair_flags(folder, pair):
    (folder / "chain.pem").write_text(pair.chain)
    (folder / "key.pem").write_text(pair.key)
    return "--certificate-file=chain.pem --private-key-file=key.pem"


def test_gcloud_creates_lists_rotates_and_deletes_and_pulumi_imports(
    gcloud, emulator, tmp_path, new_stack, fence
):
    renewed = pki.renewed(key="second")
    anchors = {"trustStores": [{"trustAnchors": pems(pki.authority())}]}
    (tmp_path / "trust.yaml").write_text(json.dumps(anchors))
    ids = IDS | {"managed": path_of("certificates", "managed")}

    gcloud(f"certificates create web {pair_flags(tmp_path, pki.pair())}")
    gcloud("dns-authorizations create auth --domain=example.com")
    gcloud("certificates create managed --domains=example.com --dns-authorizations=auth")
    gcloud("maps create sites")
    gcloud(f"maps entries create entry --map=sites --hostname={HOSTNAME} --certificates=web")
    gcloud("trust-configs import trust --source=trust.yaml --location=global")
    gcloud(
        f"issuance-configs create issuance --ca-pool={CA_POOL} --key-algorithm=ecdsa-p256"
        " --lifetime=21d --rotation-window-percentage=50"
    )
    gcloud(f"certificates update web {pair_flags(tmp_path, renewed)}")

    listed = {each["name"]: each for each in gcloud("certificates list")}
    assert sorted(listed) == [ids["managed"], ids["web"]]
    assert listed[ids["web"]]["pemCertificate"] == renewed.chain
    # gcloud asks whether it runs on Compute Engine. The provider, below, must not.
    fence.received.clear()

    program = all_six()
    program["web"] = rotated(program["web"], renewed)
    managed = {"domains": ["example.com"], "dnsAuthorizations": [program["auth"].id]}
    program["managed"] = certificate("managed", name="managed", managed=managed)
    stack = new_stack()
    assert stack.import_objects(program.values(), ids).writes == []
    stack.up(*program.values()).assert_quiet()
    stack.assert_settled()
    assert fence.received == []

    gcloud("maps entries delete entry --map=sites")
    gcloud("maps delete sites")
    gcloud("certificates delete web")
    gcloud("certificates delete managed")
    gcloud("dns-authorizations delete auth")
    gcloud("issuance-configs delete issuance")
    gcloud("trust-configs delete trust --location=global")
    fence.received.clear()
    assert emulator.everything() == []
    assert stack.refresh().changes == dict.fromkeys(program, "delete")
