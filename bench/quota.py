"""Creating the largest stack while the emulator enforces Google's default quota."""

from bench import material
from bench.lab import Lab
from bench.report import Target, figure, ratio, table
from bench.stacks import Ours

PER_MINUTE = 300


def run(lab: Lab) -> list[Target]:
    size = lab.sizes[-1]
    lab.emulator.start_over(operation_ms=1000, requests_per_minute=PER_MINUTE)
    result = Ours(lab, material.certificates(size), requests_per_minute=PER_MINUTE).run("create")
    # When the last call can be made, if each minute's calls all come at its start.
    least = (result.calls - 1) // PER_MINUTE * 60
    wall = result.usage.wall_seconds
    figures = {
        "Calls": result.calls,
        "Refused with 429": result.throttled,
        "Least time for these calls, s": least,
        "First call to last, s": result.calling_seconds,
        "Whole `up`, s": wall,
    }
    title = f"Creating {size:,} certificates at {PER_MINUTE} calls a minute, 1 s operations"
    table(title, list(figures), [[figure(value) for value in figures.values()]])
    if size < 1000:
        return []
    measure = "Creating 1,000 under the quota, against the least time"
    return [Target(measure, ratio([wall], [least]), "", "1.1x or less", wall <= 1.1 * least)]
