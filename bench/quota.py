"""Creating the largest stack while the emulator enforces Google's default quota."""

import sys
from concurrent.futures import ThreadPoolExecutor

from bench import material
from bench.lab import Lab
from bench.report import Target, figure, ratio, table
from bench.stacks import Ours, Peer, Result, Stack
from bench.usage import CommandFailed

PER_MINUTE = 300


def run(lab: Lab) -> list[Target]:
    size = lab.sizes[-1]
    lab.emulator.start_over(operation_ms=1000, requests_per_minute=PER_MINUTE)
    workload = material.certificates(size)
    stacks = [Ours(lab, workload, requests_per_minute=PER_MINUTE), Peer(lab, workload)]
    # Both mostly wait, each on its own project's quota, so they run side by side.
    with ThreadPoolExecutor() as pool:
        ours, peer = pool.map(create, stacks)
    table(
        f"Creating {size:,} certificates at {PER_MINUTE} calls a minute, 1 s operations",
        ["Side", "Calls", "Refused with 429", "Wall time, s", "Least time for these calls, s"],
        [["Ours", *cells(ours)], ["Peer", *cells(peer)]],
    )
    if size < 1000:
        return []
    met = ours is not None and ours.usage.wall_seconds <= 1.1 * least_seconds(ours)
    measure = "Creating 1,000 under the quota, against the least time"
    return [Target(measure, excess(ours), excess(peer), "no failure, 1.1x or less", met)]


def create(stack: Stack) -> Result | None:
    try:
        return stack.run("create")
    except CommandFailed as failure:
        print(failure, file=sys.stderr)
        return None


def least_seconds(result: Result) -> int:
    """When the last call can be made, if each minute's calls all come at its start."""
    return (result.calls - 1) // PER_MINUTE * 60


def cells(result: Result | None) -> list[str]:
    if result is None:
        return ["failed", "", "", ""]
    figures = result.calls, result.throttled, result.usage.wall_seconds, least_seconds(result)
    return [figure(each) for each in figures]


def excess(result: Result | None) -> str:
    return ratio([result.usage.wall_seconds], [least_seconds(result)]) if result else "failed"
