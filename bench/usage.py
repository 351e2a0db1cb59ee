"""Runs an engine, and keeps what it spends apart from what its provider spends."""

import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# An engine reaps its plugins, so their counters must be read while they live. Both counters only
# grow, so sampling misses no more than a process's last interval.
SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    engine_cpu_seconds: float
    """Of every process but the provider's: the CLI, the language host and the program."""
    provider_cpu_seconds: float
    """Summed over the provider's processes; an engine starts one for each phase."""
    provider_peak_mib: float
    """The peak resident set of the largest of those."""


@dataclass(frozen=True)
class Sample:
    executable: Path
    cpu_seconds: float
    peak_mib: float


def measure(command: Sequence[str], folder: Path, env: Mapping[str, str], provider: Path) -> Usage:
    """Runs `command`, which is to start the executable `provider`."""
    latest: dict[int, Sample] = {}
    with tempfile.TemporaryFile("w+") as output:
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        while process.poll() is None:
            for pid in family(process.pid):
                # A process may end between any two reads.
                with suppress(OSError, IndexError):
                    latest[pid] = sample(pid)
            time.sleep(SAMPLE_SECONDS)
        wall_seconds = time.monotonic() - start
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{output.read()[-4000:]}")

    providers = [each for each in latest.values() if each.executable.name == provider.name]
    provider_cpu = sum(each.cpu_seconds for each in providers)
    engine_cpu = sum(each.cpu_seconds for each in latest.values()) - provider_cpu
    return Usage(wall_seconds, engine_cpu, provider_cpu, max(each.peak_mib for each in providers))


def family(pid: int) -> Iterator[int]:
    """A process and its descendants."""
    yield pid
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield from family(int(child))


def sample(pid: int) -> Sample:
    # The executable comes first: a child that has not called exec yet shows its parent's memory.
    executable = Path(f"/proc/{pid}/exe").readlink()
    peak_kib = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
    # What clock_getcpuclockid(3) gives. Unlike /proc/PID/stat, it counts in nanoseconds.
    cpu_clock = (~pid << 3) | 2
    return Sample(executable, time.clock_gettime(cpu_clock), int(peak_kib) / 1024)
