#!/usr/bin/env python3
"""Scores `iotide period` on kinds of signal that period_suite.py lacks, and checks its confidence.

    period_families.py build/bin/iotide --seed 1 [--each 12] [--suite] [--keep DIR]

Every trace is synthetic, and its label is what the generator was told to make. An answer is right
within 5 % of a label; where two rhythms run at once, either will do.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import period_suite as suite
from numpy.random import Generator
from numpy.typing import NDArray
from period_suite import log_uniform

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Signal:
    """Writes as rows of (start, end, bytes a second), and the periods that count as right."""

    writes: Floats
    periods: tuple[float, ...] = ()
    heatmap_bins: int = 0


Family = Callable[[Generator], Signal]


def bursts(starts: Floats, length: float | Floats, rate: float | Floats = 1e8) -> Floats:
    return np.column_stack([starts, starts + length, np.broadcast_to(rate, len(starts))])


def samples(rates: Floats, step: float) -> Floats:
    return bursts(np.arange(len(rates)) * step, step, np.maximum(rates, 0) * 1e8)


def clock(rng: Generator, least: int = 8, most: int = 60) -> tuple[float, Floats, float]:
    """A period, the times of its ticks, and a burst length."""
    period = log_uniform(rng, 0.2, 2000)
    ticks = np.arange(int(log_uniform(rng, least, most + 1))) * period
    return period, ticks, period * log_uniform(rng, 0.005, 0.3)


def arrivals(rng: Generator, gaps: Floats) -> Signal:
    gaps = gaps * log_uniform(rng, 0.2, 2000)
    length = float(np.median(gaps)) * log_uniform(rng, 0.005, 0.2)
    sizes = rng.lognormal(0, rng.choice([0, 0.3, 1]), len(gaps))
    return Signal(bursts(np.cumsum(gaps), length, 1e8 * sizes))


def any_count(rng: Generator) -> int:
    return int(log_uniform(rng, 8, 300))


def clock_jitter(rng: Generator) -> Signal:
    period, ticks, length = clock(rng)
    late = rng.normal(0, period * rng.uniform(0.02, 0.12), len(ticks))
    return Signal(bursts(ticks + late + period, length), (period,))


def gap_jitter(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 10, 200)
    starts = np.cumsum(period * rng.lognormal(0, rng.uniform(0.05, 0.18), len(ticks)))
    return Signal(bursts(starts, length), (float(np.diff(starts).mean()),))


def drift(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 12)
    gaps = period * np.linspace(1, rng.uniform(1.05, 1.5), len(ticks))
    starts = np.cumsum(gaps * rng.normal(1, 0.01, len(ticks)))
    return Signal(bursts(starts, length), (float(np.diff(starts).mean()),))


def many_missed(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 15, 100)
    kept = rng.permutation(ticks)[: int(len(ticks) * rng.uniform(0.62, 0.85))]
    return Signal(bursts(kept + rng.normal(1, 0.02, len(kept)) * period, length), (period,))


def strays(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 10)
    extra = rng.uniform(0, ticks[-1], int(len(ticks) * rng.uniform(0.1, 0.6)))
    return Signal(bursts(np.concatenate([ticks, extra]), min(length, period / 10)), (period,))


def interleaved(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 25, 100)
    other = period * rng.uniform(1.25, 3.7)
    second = np.arange(rng.uniform(0, other), ticks[-1], other)
    length = min(length, period / 8)
    both = [bursts(ticks, length), bursts(second, length, 1e8 * log_uniform(rng, 0.3, 5))]
    return Signal(np.vstack(both), (period, other))


def with_log_lines(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 5, 20)
    lines = np.arange(0, ticks[-1] + period, period / rng.uniform(5, 60))
    size = 1e8 * length * log_uniform(rng, 1e-5, 3e-3)
    log = bursts(lines, period * 1e-4, size / (period * 1e-4))
    return Signal(np.vstack([bursts(ticks + period / 2, length), log]), (period,))


def many_calls(rng: Generator) -> Signal:
    """Each burst is a row of evenly spaced calls, which is a faster rhythm of its own."""
    period, ticks, _ = clock(rng, 4, 20)
    calls = int(log_uniform(rng, 3, 200))
    step = period * rng.uniform(0.05, 0.7) / calls
    starts = (ticks[:, None] + np.arange(calls) * step).ravel()
    return Signal(bursts(starts, step * rng.uniform(0.1, 0.9)), (period,))


def uneven_sizes(rng: Generator) -> Signal:
    period, ticks, length = clock(rng)
    sizes = rng.lognormal(0, rng.uniform(0.4, 1.2), len(ticks))
    return Signal(bursts(ticks, length, 1e8 * sizes), (period,))


def growing(rng: Generator) -> Signal:
    period, ticks, length = clock(rng)
    return Signal(bursts(ticks, length * np.linspace(0.1, 2, len(ticks))), (period,))


def long_duty(rng: Generator) -> Signal:
    period, ticks, _ = clock(rng, 5)
    lengths = period * rng.uniform(0.55, 0.88) * rng.normal(1, 0.02, len(ticks))
    return Signal(bursts(ticks, lengths, 1e8 * rng.lognormal(0, 0.1, len(ticks))), (period,))


def instants(rng: Generator) -> Signal:
    period, ticks, _ = clock(rng, 5, 3000)
    return Signal(bursts(ticks + rng.normal(1, 0.01, len(ticks)) * period, 1e-5, 1e11), (period,))


def four_bursts(rng: Generator) -> Signal:
    period, _, length = clock(rng)
    starts = np.cumsum(period * rng.normal(1, rng.uniform(0, 0.04), 4))
    return Signal(bursts(starts, length), (float(np.diff(starts).mean()),))


def big_ends(rng: Generator) -> Signal:
    """A large input first, perhaps a long set-up, and a large output last."""
    period, ticks, length = clock(rng, 6, 40)
    ticks = ticks + period * (2 + rng.uniform(0, len(ticks)))
    ends = np.array([0, ticks[-1] + period * rng.uniform(0.4, 2)])
    large = bursts(ends, period * rng.uniform(0.1, 1.5, 2), 1e8 * log_uniform(rng, 1, 30))
    return Signal(np.vstack([bursts(ticks, length), large]), (period,))


def paused(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 12)
    ticks[int(len(ticks) * rng.uniform(0.3, 0.7)) :] += period * rng.uniform(0.3, 10)
    return Signal(bursts(ticks, length), (period,))


def on_a_stream(rng: Generator) -> Signal:
    period, ticks, _ = clock(rng)
    level = rng.uniform(0.1, 1)
    stream = samples(level * rng.lognormal(0, rng.uniform(0, 0.5), 30 * len(ticks)), period / 30)
    return Signal(np.vstack([bursts(ticks, period * rng.uniform(0.08, 0.4)), stream]), (period,))


def wave(rng: Generator) -> Signal:
    period, ticks, _ = clock(rng, 6)
    points = rng.uniform(8, 60)
    turns = np.arange(int(len(ticks) * points)) / points + rng.uniform()
    shape = np.sin(2 * np.pi * turns) if rng.uniform() < 0.6 else 2 * (turns % 1) - 1
    depth = rng.uniform(0.25, 1)
    noise = rng.normal(0, depth * rng.uniform(0, 0.6), len(turns))
    return Signal(samples(1 + depth * shape + noise, period / points), (period,))


def coarse_heatmap(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 6, 40)
    bins = int(len(ticks) * rng.uniform(3, 10))
    return Signal(bursts(ticks + rng.normal(1, 0.02, len(ticks)) * period, length), (period,), bins)


def two_phases(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 8, 30)
    other = period * rng.choice([0.3, 0.5, 0.75, 1.3, 2, 3])
    gaps = np.concatenate([np.full(len(ticks), period), np.full(rng.integers(7, 30), other)])
    starts = np.cumsum(gaps * rng.normal(1, rng.uniform(0, 0.04), len(gaps)))
    return Signal(bursts(starts, length * 0.3), (period, other))


def random_calls(rng: Generator) -> Signal:
    """Calls at random moments, which come more often in one part of each cycle."""
    period, ticks, _ = clock(rng, 8, 30)
    count, span = len(ticks) * int(log_uniform(rng, 8, 200)), len(ticks) * period
    inside = rng.choice(ticks, count) + rng.uniform(0, period * rng.uniform(0.1, 0.5), count)
    starts = np.concatenate([inside, rng.uniform(0, span, int(count * rng.uniform(0, 1)))])
    return Signal(bursts(starts, period / 1e3, 1e9 * rng.lognormal(0, 1, len(starts))), (period,))


def stragglers(rng: Generator) -> Signal:
    """Ranks move equal bytes at very different speeds, and the next round waits for the last."""
    compute, ranks, rounds = log_uniform(rng, 1, 100), int(rng.integers(4, 64)), rng.integers(6, 30)
    took = compute * log_uniform(rng, 0.005, 0.04) * rng.lognormal(0, 1, (rounds, ranks))
    starts = np.cumsum(compute + took.max(axis=1))
    writes = bursts(np.repeat(starts, ranks), took.ravel(), 1e8 / took.ravel())
    return Signal(writes, (float(np.diff(starts).mean()),))


def pairs(rng: Generator) -> Signal:
    period, ticks, length = clock(rng)
    second = bursts(ticks + period * rng.uniform(0.1, 0.3), length / 4, log_uniform(rng, 3e7, 3e8))
    return Signal(np.vstack([bursts(ticks, length / 4), second]), (period,))


def jitter_in_noise(rng: Generator) -> Signal:
    job = replace(suite.any_job(rng), jitter=rng.uniform(0.03, 0.15), contention=0.2)
    trace = suite.with_noise(rng, suite.run_job(rng, job), job, log_uniform(rng, 0.5, 3))
    return Signal(trace.writes, (trace.period_s or 0,))


def few_with_jitter(rng: Generator) -> Signal:
    period, ticks, length = clock(rng, 5, 8)
    starts = np.cumsum(period * rng.normal(1, rng.uniform(0.03, 0.12), len(ticks)))
    return Signal(bursts(starts, length), (float(np.diff(starts).mean()),))


def ever_rarer(rng: Generator) -> Signal:
    """Outputs at times that are evenly spaced on a logarithmic axis."""
    starts = rng.uniform(1.25, 2) ** np.arange(rng.integers(8, 16))
    return Signal(bursts(starts, 0.1))


def shot_noise(rng: Generator) -> Signal:
    count = int(log_uniform(rng, 200, 5000))
    rates = 1e8 * rng.lognormal(0, rng.uniform(0, 2), count)
    return Signal(bursts(rng.uniform(0, 1000, count), log_uniform(rng, 0.01, 10), rates))


def poisson_times(rng: Generator) -> Signal:
    return arrivals(rng, rng.exponential(1, any_count(rng)))


def few_at_random(rng: Generator) -> Signal:
    return arrivals(rng, rng.exponential(1, rng.integers(2, 9)))


def heavy_tailed(rng: Generator) -> Signal:
    count = any_count(rng)
    pareto = rng.pareto(rng.uniform(1, 2), count)
    return arrivals(rng, pareto if rng.uniform() < 0.5 else rng.lognormal(0, 1.2, count))


def loose_renewal(rng: Generator) -> Signal:
    """Gaps that vary by about half their mean: more even than Poisson, but with no period."""
    count = any_count(rng) + 8
    gaps = rng.gamma(3, 1, count) if rng.uniform() < 0.5 else rng.uniform(0.1, 1.9, count)
    return arrivals(rng, gaps)


def random_clusters(rng: Generator) -> Signal:
    """Bursts at random times, each a row of evenly spaced calls."""
    starts = np.cumsum(rng.exponential(100, rng.integers(6, 30)))
    calls = int(log_uniform(rng, 4, 60))
    step = rng.uniform(2, 20) / calls
    return Signal(bursts((starts[:, None] + np.arange(calls) * step).ravel(), step / 2))


def rounded_times(rng: Generator) -> Signal:
    gaps = rng.exponential(rng.uniform(4, 30), any_count(rng))
    return Signal(bursts(np.round(np.cumsum(gaps)), 0.01))


def on_and_off(rng: Generator) -> Signal:
    edges = np.cumsum(rng.exponential(10, 2 * any_count(rng)))
    return Signal(bursts(edges[::2], edges[1::2] - edges[::2]))


def coloured_noise(rng: Generator) -> Signal:
    count = int(log_uniform(rng, 100, 5000))
    slope = np.arange(1, count // 2 + 2) ** -rng.uniform(0, 1)
    noise = np.fft.irfft(np.fft.rfft(rng.normal(0, 1, count)) * slope, count)
    return Signal(samples(np.exp(noise / noise.std() * rng.uniform(0.1, 1.2)), 0.5))


def even_stream(rng: Generator) -> Signal:
    """Equal calls, one straight after another."""
    step = log_uniform(rng, 1e-4, 1)
    starts = np.arange(int(log_uniform(rng, 200, 20000))) * step
    return Signal(bursts(starts, step * rng.uniform(0.96, 1)))


def stream_in_heatmap(rng: Generator) -> Signal:
    """Evenly spaced calls, more of them than bins, so that the two grids beat."""
    starts = np.arange(int(log_uniform(rng, 220, 3000))) * 0.1
    return Signal(bursts(starts, 0.001), (), 200)


def random_heatmap(rng: Generator) -> Signal:
    return replace(poisson_times(rng), heatmap_bins=int(rng.integers(40, 200)))


def trend(rng: Generator) -> Signal:
    along = np.linspace(0, 1, int(log_uniform(rng, 100, 3000)))
    shapes = [along, np.sin(np.pi * along), np.exp(-4 * along), np.floor(along * 4) / 4 + 0.1]
    noise = rng.lognormal(0, rng.uniform(0, 0.3), len(along))
    return Signal(samples(shapes[rng.integers(len(shapes))] * noise, 1))


def random_with_heartbeat(rng: Generator) -> Signal:
    """Large outputs at random times, and a tiny log line at a steady pace."""
    outputs = bursts(np.cumsum(rng.exponential(100, rng.integers(10, 40))), 5)
    return Signal(np.vstack([outputs, bursts(np.arange(0, outputs[-1, 1], 7.0), 0.001, 1e5)]))


PERIODIC: tuple[Family, ...] = (
    *(clock_jitter, gap_jitter, drift, many_missed, strays, interleaved, with_log_lines),
    *(many_calls, uneven_sizes, growing, long_duty, instants, four_bursts, big_ends, paused),
    *(on_a_stream, wave, coarse_heatmap, two_phases),
    *(random_calls, stragglers, pairs, jitter_in_noise, few_with_jitter),
)
APERIODIC: tuple[Family, ...] = (
    *(poisson_times, few_at_random, heavy_tailed, loose_renewal, random_clusters, rounded_times),
    *(on_and_off, coloured_noise, even_stream, stream_in_heatmap, random_heatmap, trend),
    *(random_with_heartbeat, ever_rarer, shot_noise),
)


def from_suite(family: Callable[[Generator], suite.Trace]) -> Family:
    def make(rng: Generator) -> Signal:
        trace = family(rng)
        return Signal(trace.writes, (trace.period_s,) if trace.period_s else ())

    make.__name__ = family.__name__
    return make


def write_signal(path: Path, signal: Signal) -> None:
    start, end, rate = signal.writes.T
    rows = np.column_stack([start, end, np.round((end - start) * rate)])
    if signal.heatmap_bins:
        edges = np.linspace(start.min(), end.max(), signal.heatmap_bins + 1)
        done = np.clip((edges[:, None] - start) / (end - start), 0, 1) @ rows[:, 2]
        rows = np.column_stack([edges[:-1], edges[1:], np.round(np.diff(done))])
    np.savetxt(path, rows, fmt="%.9f,%.9f,%d", header="start,end,bytes", comments="")


def verdict_on(found: float | None, signal: Signal) -> str:
    verdicts = [suite.judge(found, true) for true in signal.periods or (None,)]
    return "correct" if "correct" in verdicts else verdicts[0]


def print_calibration(answers: list[tuple[float, bool]]) -> None:
    print(f"\n{'confidence':<16}{'n':>5}{'mean':>8}{'right':>8}")
    for low, high in pairwise((0, 0.5, 0.7, 0.9, 0.97, 1)):
        if group := [answer for answer in answers if low < answer[0] <= high]:
            stated, right = np.mean(group, axis=0)
            print(f"{f'{low} to {high}':<16}{len(group):>5}{stated:>8.1%}{right:>8.1%}")


def score(families: tuple[Family, ...], args: argparse.Namespace, folder: Path) -> None:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    answers = []
    for number, family in enumerate(families):
        for case in range(args.each):
            signal = family(np.random.default_rng([args.seed, number, case]))
            path = folder / f"{family.__name__}_{args.seed}_{case}.csv"
            if not path.exists():
                write_signal(path, signal)
            done = subprocess.run(
                [args.iotide, "period", "--json", path], capture_output=True, check=True
            )
            answer = json.loads(done.stdout)
            verdict = verdict_on(answer["period_s"], signal)
            if args.keep and verdict != "correct":
                print(f"{path}: {verdict}: {answer['period_s']}, not {signal.periods}")
            if answer["period_s"]:
                answers.append((answer["confidence"], verdict == "correct"))
            rows[family.__name__][verdict] += 1
            for group in ("PERIODIC" if signal.periods else "APERIODIC", "OVERALL"):
                totals[group][verdict] += 1
    suite.print_table({name[:15]: counts for name, counts in (rows | totals).items()})
    print_calibration(answers)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("iotide", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=12, help="traces in a family")
    parser.add_argument("--suite", action="store_true", help="add period_suite.py's families")
    parser.add_argument("--keep", type=Path, help="keep the traces here, and list wrong answers")
    args = parser.parse_args()
    families = PERIODIC + APERIODIC + tuple(map(from_suite, suite.FAMILIES if args.suite else ()))
    with tempfile.TemporaryDirectory() as folder:
        score(families, args, args.keep or Path(folder))


if __name__ == "__main__":
    main()
