"""What every part shares: the tools, one emulator, and an environment that stays on loopback."""

import os
import platform
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from bench.emulator import Emulator

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT / ".tools/peer"
PEER_VERSION = "7.33.0"
TOFU = PEER / "bin/tofu"


@dataclass(frozen=True)
class Lab:
    scratch: Path
    env: dict[str, str]
    emulator: Emulator
    our_provider: Path
    peer_provider: Path
    sizes: list[int]
    repeats: int

    def describe(self) -> str:
        def first_line(*command: str | Path) -> str:
            return subprocess.check_output(command, env=self.env, text=True).splitlines()[0]

        models = [
            line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line
        ]
        processor = models[0].split(": ")[1] if models else platform.machine()
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
        return (
            f"{os.cpu_count()} cores of {processor}, {memory:.0f} GiB, Linux {platform.release()}. "
            f"Pulumi {first_line('pulumi', 'version')}; {first_line(TOFU, 'version')} with "
            f"terraform-provider-google {PEER_VERSION}. Figures are medians (least to greatest)."
        )


class Refuser(BaseHTTPRequestHandler):
    """Stands in for the cloud metadata server and for a proxy to Google, and serves neither."""

    def do_GET(self) -> None:
        self.send_error(403)

    do_CONNECT = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def open_lab(scratch: Path, binaries: Path, sizes: list[int], repeats: int) -> Iterator[Lab]:
    peer_provider = install_peer()
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Refuser) as refuser,
        subprocess.Popen([binaries / "gcpcerts-emulator"], stdout=subprocess.PIPE) as server,
    ):
        try:
            Thread(target=refuser.serve_forever, daemon=True).start()
            assert server.stdout
            emulator = Emulator(int(server.stdout.readline()))
            env = sealed_env(scratch, f"127.0.0.1:{refuser.server_port}")
            ours = binaries / "pulumi-resource-gcpcerts"
            yield Lab(scratch, env, emulator, ours, peer_provider, sizes, repeats)
        finally:
            server.kill()


def install_peer() -> Path:
    """Gives the peer's executable."""
    if not TOFU.exists():
        packages = ["opentofu", f"terraform-provider-google={PEER_VERSION}"]
        subprocess.run([ROOT / "scripts/conda-install.sh", "tofu", PEER, *packages], check=True)
    return next(PEER.glob(f"plugins/*/hashicorp/google/{PEER_VERSION}/*/terraform-provider-*"))


def sealed_env(scratch: Path, refuser: str) -> dict[str, str]:
    """Holds none of the user's credentials, and sends every look-up of Google's to `refuser`."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "GCE_METADATA_HOST": refuser,
        "GCE_METADATA_IP": refuser,
        "GCE_METADATA_ROOT": refuser,
        "HTTP_PROXY": f"http://{refuser}",
        "HTTPS_PROXY": f"http://{refuser}",
        "NO_PROXY": "127.0.0.1,localhost",
        "GOOGLE_OAUTH_ACCESS_TOKEN": "bench-access-token",
        "PULUMI_SKIP_UPDATE_CHECK": "true",
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
    }
