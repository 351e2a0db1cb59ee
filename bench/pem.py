"""Our time and memory with a usual chain and trust store, and with ten times as much."""

from statistics import median

from bench import material
from bench.lab import Lab
from bench.report import Target, figure, spread, table
from bench.stacks import STEPS, Ours

RESOURCES = 10
USUAL_CHAIN = 3
USUAL_ANCHORS = 20


def run(lab: Lab) -> list[Target]:
    rows, targets = [], []
    for name, usual, make in (
        ("chain", USUAL_CHAIN, material.certificates),
        ("trust store", USUAL_ANCHORS, material.trust_stores),
    ):
        medians = []
        for size in (usual, 10 * usual):
            workload = make(RESOURCES, size)
            cpu, memory = zip(*(cost(lab, workload) for _ in range(lab.repeats)), strict=True)
            rows.append([name, size, spread(cpu), spread(memory)])
            medians.append((median(cpu), median(memory)))
        cpu_growth, memory_growth = (large / small for small, large in zip(*medians, strict=True))
        targets.append(
            Target(
                f"CPU time and memory with ten times the {name}",
                f"{figure(cpu_growth)}x, {figure(memory_growth)}x",
                "",
                "10x or less",
                max(cpu_growth, memory_growth) <= 10,
            )
        )
    header = ["Input", "Certificates in each", "Provider CPU time, s", "Provider peak memory, MiB"]
    table(f"Large PEM inputs, {RESOURCES} resources through all three steps", header, rows)
    return targets


def cost(lab: Lab, workload: material.Workload) -> tuple[float, float]:
    lab.emulator.start_over()
    stack = Ours(lab, workload)
    usages = [stack.run(step).usage for step in STEPS]
    return sum(each.provider_cpu_seconds for each in usages), max(
        each.provider_peak_mib for each in usages
    )
