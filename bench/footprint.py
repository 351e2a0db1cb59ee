"""The size of each provider's executable, and the time from its start to its handshake."""

import time
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, Popen

from bench.lab import Lab
from bench.report import Target, a_tenth, ratio, spread, table

STARTS = 21

# Public constants, without which a Terraform provider refuses to serve.
PLUGIN_ENV = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5",
}


def run(lab: Lab) -> list[Target]:
    ours, peer = [], []
    for _ in range(STARTS):
        # Pulumi passes the engine's address. Nothing is sent to it before the first call.
        ours.append(handshake_ms(lab, lab.our_provider, lab.env["GCE_METADATA_HOST"]))
        peer.append(handshake_ms(lab, lab.peer_provider))
    row = [spread(ours), spread(peer), ratio(ours, peer)]
    table(f"Start to handshake, {STARTS} starts", ["Ours, ms", "Peer, ms", "Ratio"], [row])
    our_mb, peer_mb = (each.stat().st_size / 1e6 for each in (lab.our_provider, lab.peer_provider))
    return [
        a_tenth("Start to handshake", median(ours), median(peer), "ms"),
        a_tenth("Release binary", our_mb, peer_mb, "MB"),
    ]


def handshake_ms(lab: Lab, *command: Path | str) -> float:
    """The time until a plugin prints the line that tells its engine where to connect."""
    start = time.perf_counter()
    with Popen(command, env=lab.env | PLUGIN_ENV, stdout=PIPE, stderr=DEVNULL) as plugin:
        assert plugin.stdout
        line = plugin.stdout.readline()
        elapsed = time.perf_counter() - start
        plugin.kill()
    if not line[:1].isdigit():
        raise RuntimeError(f"{command[0]} printed {line!r}, which is no handshake")
    return elapsed * 1000
