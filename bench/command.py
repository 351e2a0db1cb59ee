"""The `gcpcerts` command on 1,000 certificates and 1,000 entries, beside gcloud's list."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench import material
from bench.emulator import PAGE_SIZE
from bench.lab import ROOT, Lab
from bench.report import Target, figure, ratio, spread, table
from bench.usage import sample

PROJECT = "command"
MAPS = 10
MOST_CALLS = 40
MOST_MIB = 50
GCLOUD = "gcloud certificate-manager certificates list"
# A run takes about a second, and uses the most memory near its end.
SAMPLE_SECONDS = 0.002


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    calls: int
    printed: Any


def run(lab: Lab) -> list[Target]:
    size = lab.sizes[-1]
    fill(lab, size)
    ours = lab.our_provider.with_name("gcpcerts")
    flags = ["--project", PROJECT, "--endpoint", lab.emulator.endpoint]
    commands: dict[str, list[str | Path]] = {
        "gcpcerts audit": [ours, "audit", *flags, "--format=json"],
        "gcpcerts adopt": [ours, "adopt", *flags],
        GCLOUD: [find_gcloud(), *GCLOUD.split()[1:], "--project", PROJECT, "--format=json"],
    }
    env = lab.env | gcloud_env(lab)
    # gcloud compiles its Python on the first run, which users pay for only once.
    measure(lab, commands[GCLOUD], env)
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(lab.repeats):
        for name, command in commands.items():
            runs[name].append(measure(lab, command, env))

    audit, adopt, gcloud = (each[0].printed for each in runs.values())
    covered = [len(audit["certificates"]), len(adopt["resources"]), len(gcloud)]
    if covered != [size, 2 * size + MAPS, size]:
        raise RuntimeError(f"the commands did not cover the project: they printed {covered}")
    rows = [
        [
            f"`{name}`",
            spread([each.calls for each in made]),
            spread([each.seconds for each in made]),
            spread([each.peak_mib for each in made]),
        ]
        for name, made in runs.items()
    ]
    title = f"Reading {size:,} certificates and {size:,} entries in {MAPS} maps"
    table(title, ["Command", "Calls", "Time, s", "Peak memory, MiB"], rows)
    return targets(runs) if size == 1000 else []


def targets(runs: Mapping[str, list[Run]]) -> list[Target]:
    found = []
    for name in ("gcpcerts audit", "gcpcerts adopt"):
        calls = max(each.calls for each in runs[name])
        mib = median(each.peak_mib for each in runs[name])
        most_calls, most_mib = f"{MOST_CALLS} or fewer", f"{MOST_MIB} MiB or less"
        found += [
            Target(f"Calls for `{name}`", str(calls), "", most_calls, calls <= MOST_CALLS),
            Target(f"Memory for `{name}`", f"{figure(mib)} MiB", "", most_mib, mib <= MOST_MIB),
        ]
    ours, peer = (median(each.seconds for each in runs[key]) for key in ("gcpcerts audit", GCLOUD))
    shown = f"{figure(ours)} s ({ratio([ours], [peer])})"
    about = "Time for `gcpcerts audit`, against gcloud's list"
    return [*found, Target(about, shown, f"{figure(peer)} s", "a third", ours <= peer / 3)]


def fill(lab: Lab, size: int) -> None:
    """Gives each certificate an entry of an attached map."""
    emulator, place = lab.emulator, f"projects/{PROJECT}/locations/global"
    emulator.start_over()
    for n in range(MAPS):
        emulator.create(f"{place}/certificateMaps?certificateMapId=map{n}", {})
        emulator.attach(f"{place}/certificateMaps/map{n}")
    for n, pair in enumerate(material.certificates(size)["certificates"]):
        block = {"pemCertificate": pair["chain"], "pemPrivateKey": pair["key"]}
        emulator.create(f"{place}/certificates?certificateId=host{n}", {"selfManaged": block})
        # All maps but the last spill one entry onto a second page, which takes the most calls.
        entries = f"{place}/certificateMaps/map{n // (PAGE_SIZE + 1)}/certificateMapEntries"
        entry = {
            "hostname": f"host{n}.example.com",
            "certificates": [f"{place}/certificates/host{n}"],
        }
        emulator.create(f"{entries}?certificateMapEntryId=host{n}", entry)


def measure(lab: Lab, command: Sequence[str | Path], env: Mapping[str, str]) -> Run:
    """Runs a command that prints JSON."""
    peak_mib = 0.0
    with tempfile.TemporaryFile() as output:
        start = time.monotonic()
        process = subprocess.Popen(command, env=env, stdout=output)
        while process.poll() is None:
            # The process may end between any two reads.
            with suppress(OSError, IndexError):
                peak_mib = sample(process.pid).peak_mib
            time.sleep(SAMPLE_SECONDS)
        seconds = time.monotonic() - start
        if process.returncode:
            raise RuntimeError(f"{command} ended with exit code {process.returncode}")
        output.seek(0)
        return Run(seconds, peak_mib, len(lab.emulator.take_calls(PROJECT)), json.load(output))


def find_gcloud() -> str:
    found = shutil.which("gcloud") or shutil.which("gcloud", path=ROOT / ".tools/gcloud/bin")
    if not found:
        raise RuntimeError("there is no gcloud. `make bench` installs it")
    return found


def gcloud_env(lab: Lab) -> dict[str, str]:
    root = lab.emulator.endpoint.removesuffix("v1/")
    return {
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CERTIFICATEMANAGER": root,
        "CLOUDSDK_AUTH_ACCESS_TOKEN": lab.env["GOOGLE_OAUTH_ACCESS_TOKEN"],
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
        "CLOUDSDK_CONFIG": str(lab.scratch / "gcloud"),
        "CLOUDSDK_CORE_DISABLE_PROMPTS": "true",
        "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
        "CLOUDSDK_PYTHON": sys.executable,
    }
