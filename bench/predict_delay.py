#!/usr/bin/env python3
"""Counts the bursts that `iotide predict` needs to be right: at the start, and after a change.

Each made-up job is fed one burst at a time. An answer is right if it is within 5 % of the job's
period, and counts only if all later answers for that period are right too.
"""

import argparse
import json
import math
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

TOLERANCE = 0.05
BURSTS_AFTER = 10
Rows = list[tuple[float, float, int]]


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def bursts(
    rng: random.Random, gaps: list[float], took: float, jitter: float, rough: bool
) -> Iterator[Rows]:
    """Each burst comes its gap after the one before, and has writes by each rank."""
    ranks, size, now = rng.choice([1, 4, 16]), int(log_uniform(rng, 1e5, 1e9)), 0.0
    pieces = rng.randint(1, 6) if rough else 1
    step = took / pieces
    for gap in gaps:
        noise = [now + rng.uniform(0, gap) for _ in range(rng.randint(0, 8) if rough else 0)]
        now += gap * rng.gauss(1, jitter)
        starts = [now + (n % pieces + rng.uniform(0, 0.1)) * step for n in range(ranks * pieces)]
        rows = [(start, start + step * rng.uniform(0.5, 0.7), size) for start in starts]
        yield [(start, start + took / 50, size // 100) for start in noise] + rows


def answers(iotide: Path, job: Iterator[Rows]) -> list[tuple[float | None, bool]]:
    command = [str(iotide), "predict", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(b"start,end,bytes\n")
        found = []
        for rows in job:
            process.stdin.write("".join(f"{a:.6f},{b:.6f},{n}\n" for a, b, n in rows).encode())
            process.stdin.flush()
            line = json.loads(process.stdout.readline())
            found.append((line["period_s"], line["changed"]))
    return found


def delay(found: list[tuple[float | None, bool]], period: float) -> float:
    right = [answer is not None and abs(answer / period - 1) <= TOLERANCE for answer, _ in found]
    return next((n + 1 for n in range(len(right)) if all(right[n:])), math.inf)


def report(name: str, delays: list[float]) -> None:
    tally = ", ".join(f"{delay:g}: {count}" for delay, count in sorted(Counter(delays).items()))
    print(f"{name}: right by the fifth burst in {sum(d <= 5 for d in delays)} of {len(delays)}")
    print(f"  bursts needed: {tally}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iotide", type=Path, default=Path("build/bin/iotide"))
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jitter", type=float, default=0.02, help="the most that a job has")
    parser.add_argument("--rough", action="store_true", help="bursts in pieces, amid small writes")
    parser.add_argument("--verbose", action="store_true", help="list the late jobs")
    options = parser.parse_args()
    at_start, after_change, false_changes, false_periods = [], [], 0, 0
    for number in range(options.jobs):
        rng = random.Random(f"{options.seed}/{number}")
        first, count = log_uniform(rng, 0.1, 1000), rng.randint(6, 30)
        second = first * rng.choice([2, 3, log_uniform(rng, 1.15, 8)]) ** rng.choice([-1, 1])
        took = min(first, second) * log_uniform(rng, 0.01, 0.4)
        jitter = rng.uniform(0, options.jitter)
        gaps = [first] * count + [second] * BURSTS_AFTER
        found = answers(options.iotide, bursts(rng, gaps, took, jitter, options.rough))
        at_start.append(delay(found[:count], first))
        after_change.append(delay(found[count:], second))
        false_changes += any(changed for _, changed in found[:count])
        is_late = max(at_start[-1], after_change[-1]) > 5
        if options.verbose and (is_late or any(changed for _, changed in found[:count])):
            ratios = " ".join(f"{(answer or 0) / first:.2f}" for answer, _ in found)
            print(f"{number}: x{second / first:.2f} after {count}, jitter {jitter:.3f}: {ratios}")
        gaps = [rng.expovariate(1 / first) for _ in range(20)]
        found = (
            answers(options.iotide, bursts(rng, gaps, took / 10, 0, False))
            if number % 4 == 0
            else []
        )
        false_periods += sum(answer is not None for answer, _ in found)
    report("from the start", at_start)
    report("after a change", after_change)
    print(f"jobs with a change announced too early: {false_changes}")
    print(
        f"periods in random bursts: {false_periods} of {20 * math.ceil(options.jobs / 4)} answers"
    )


if __name__ == "__main__":
    main()
