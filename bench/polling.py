"""How soon each provider notices that an operation has ended, and at what cost in calls."""

from statistics import median

from bench import material
from bench.lab import Lab
from bench.report import Target, figure, spread, table
from bench.stacks import AT_ONCE, SIDES, Side

# Seconds that an operation takes, and certificates to create. One batch starts knowing nothing
# about durations; five batches can learn from the first.
TARGET_CASE = (1.0, AT_ONCE)
CASES = [(0.1, AT_ONCE), TARGET_CASE, (5.0, AT_ONCE), (30.0, AT_ONCE), (1.0, 5 * AT_ONCE)]


def run(lab: Lab) -> list[Target]:
    results = {case: [create(lab, *case, side) for side in SIDES] for case in CASES}
    table(
        f"Polling, {AT_ONCE} creates at once",
        ["Operation, s", "Certificates", "Our calls each", "Peer's", "Our delay, s", "Peer's"],
        [
            [
                figure(seconds),
                count,
                figure(ours[0]),
                figure(peer[0]),
                spread(ours[1]),
                spread(peer[1]),
            ]
            for (seconds, count), (ours, peer) in results.items()
        ],
    )
    (our_calls, our_delays), (peer_calls, peer_delays) = results[TARGET_CASE]
    ours, peer = median(our_delays), median(peer_delays)
    return [
        Target(
            "Calls for each create, 1 s operations",
            figure(our_calls),
            figure(peer_calls),
            "3 or fewer",
            our_calls <= 3,
        ),
        Target(
            "Delay in noticing a 1 s operation's end",
            f"{figure(ours)} s",
            f"{figure(peer)} s",
            "0.5 s or less",
            ours <= 0.5,
        ),
    ]


def create(lab: Lab, seconds: float, count: int, side: Side) -> tuple[float, list[float]]:
    """Gives the calls for each create, and the delay of each."""
    lab.emulator.start_over(operation_ms=round(seconds * 1000))
    result = side(lab, material.certificates(count)).run("create")
    return result.calls / count, lab.emulator.delays_in_noticing()
