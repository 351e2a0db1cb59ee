"""Medians, ratios and Markdown tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Target:
    """One row of the closing table."""

    measure: str
    ours: str
    peer: str
    goal: str
    met: bool

    def row(self) -> list[str]:
        return [self.measure, self.ours, self.peer, self.goal, "met" if self.met else "**missed**"]


def a_tenth(measure: str, ours: float, peer: float, unit: str) -> Target:
    """The target of being at most a tenth of the peer."""
    shown = f"{figure(ours)} {unit} ({ratio([ours], [peer])})"
    return Target(measure, shown, f"{figure(peer)} {unit}", "a tenth", ours <= peer / 10)


def figure(value: float) -> str:
    """Three significant digits, or the whole number if it has more."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(samples: Sequence[float]) -> str:
    """The median, with the least and the greatest sample if they differ."""
    low, high = figure(min(samples)), figure(max(samples))
    return low if low == high else f"{figure(median(samples))} ({low} to {high})"


def ratio(these: Sequence[float], those: Sequence[float]) -> str:
    """The ratio of two medians."""
    return f"{figure(median(these) / median(those))}x" if median(those) else ""


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
