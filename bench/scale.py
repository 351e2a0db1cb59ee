"""Calls, time and memory as the number of certificates grows, with instant operations."""

from collections import defaultdict
from itertools import product
from statistics import median

from bench import material
from bench.lab import Lab
from bench.report import Target, a_tenth, figure, ratio, spread, table
from bench.stacks import SIDES, STEPS, Step

CALLS = "Calls"
CPU = "Provider CPU time, s"
MEMORY = "Provider peak memory, MiB"
ENGINE = "Engine CPU time, s"
WALL = "Wall time, s"

# By metric, number of certificates, step and side.
Samples = dict[tuple[str, int, Step, str], list[float]]


def run(lab: Lab) -> list[Target]:
    samples = collect(lab)
    for metric in (CALLS, CPU, MEMORY, ENGINE, WALL):
        rows = []
        for size, step in product(lab.sizes, STEPS):
            ours, peer = (samples[metric, size, step, side.side] for side in SIDES)
            rows.append([f"{size:,}", step, spread(ours), spread(peer), ratio(ours, peer)])
        table(metric, ["Certificates", "Step", "Ours", "Peer", "Ratio"], rows)
    return targets(samples, lab.sizes)


def collect(lab: Lab) -> Samples:
    """The sides take turns, so that whatever else the machine does falls on both."""
    samples: Samples = defaultdict(list)
    for _, size, side in product(range(lab.repeats), lab.sizes, SIDES):
        lab.emulator.start_over()
        stack = side(lab, material.certificates(size))
        for step in STEPS:
            result = stack.run(step)
            for metric, value in {
                CALLS: result.calls,
                CPU: result.usage.provider_cpu_seconds,
                MEMORY: result.usage.provider_peak_mib,
                ENGINE: result.usage.engine_cpu_seconds,
                WALL: result.usage.wall_seconds,
            }.items():
                samples[metric, size, step, side.side].append(value)
    return samples


def targets(samples: Samples, sizes: list[int]) -> list[Target]:
    """Those for which the needed sizes were run."""

    def most_calls(name: str, size: int, step: Step, limit: int) -> Target:
        ours, peer = (max(samples[CALLS, size, step, side.side]) for side in SIDES)
        goal = f"{limit} or fewer" if limit else "0"
        return Target(name, figure(ours), figure(peer), goal, ours <= limit)

    def by_step(metric: str, size: int, side: str) -> list[float]:
        return [median(samples[metric, size, step, side]) for step in STEPS]

    def growth(metric: str, side: str) -> float:
        pairs = zip(by_step(metric, 100, side), by_step(metric, 1000, side), strict=True)
        return max(large / small for small, large in pairs)

    found = [most_calls("Calls for a preview and `up` with no change", sizes[-1], "no change", 0)]
    if 1000 in sizes:
        found.append(most_calls("Calls to refresh 1,000 certificates", 1000, "refresh", 30))
    if 100 in sizes:
        ours, peer = (max(by_step(MEMORY, 100, side.side)) for side in SIDES)
        found.append(a_tenth("Peak memory with 100 certificates", ours, peer, "MiB"))
    if 100 in sizes and 1000 in sizes:
        for metric, name in ((CPU, "CPU time"), (MEMORY, "Memory")):
            ours, peer = (growth(metric, side.side) for side in SIDES)
            measure = f"{name} from 100 to 1,000 certificates, worst step"
            found.append(
                Target(measure, f"{figure(ours)}x", f"{figure(peer)}x", "10x or less", ours <= 10)
            )
    return found
