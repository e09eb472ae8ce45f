#!/usr/bin/env python3
"""Clustering: time and memory, agreement with scikit-learn, and recovery of the known kinds.

Usage: .venv/bin/python bench/fleet_cluster.py [JOBS [MIX...]]     (after `make build-tests`)

JOBS is 100,000 unless given, and the mixes are those of fleet_logs.c. With DATABASE set, that is
used for the one mix. scikit-learn's time is quadratic, so it is given the PEER_JOBS that began
first (20,000; 0 for none).
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from cost import measure
from fleet_index import IOTIDE, generate

PEER_JOBS = int(os.environ.get("PEER_JOBS", "20000"))
MOST_SAMPLES = 15


def lines_of(database: Path, *words: str) -> Iterator[dict[str, str]]:
    command = [str(IOTIDE), "fleet", *words, "--db", str(database), "--csv"]
    return csv.DictReader(subprocess.check_output(command, text=True).splitlines())


def rand_index(one: list[str], other: list[str]) -> float:
    from sklearn.metrics import adjusted_rand_score  # type: ignore[import-untyped]

    return float(adjusted_rand_score(one, other))


def recovery(database: Path) -> str:
    members = [(m["log"], m["cluster"]) for m in lines_of(database, "cluster", "--members")]
    kinds = [Path(log).name.split("_")[0] for log, _ in members]
    labels = [label for _, label in members]
    return f"{len(set(labels) - {''})} | {labels.count(''):,} | {rand_index(kinds, labels):.3f}"


def agreement(database: Path, count: int) -> str:
    """With the options that iotide chooses for so many jobs."""
    from sklearn.cluster import HDBSCAN  # type: ignore[import-untyped]

    last = f"SELECT start_time FROM jobs ORDER BY 1 LIMIT 1 OFFSET {count - 1}"
    until = next(lines_of(database, "query", last))["start_time"]
    members = list(lines_of(database, "cluster", "--members", "--until", until))
    features = [[float(value) for value in list(member.values())[6:]] for member in members]
    size = max(len(members) // 200, 5)
    began = time.process_time()
    peer = HDBSCAN(size, min(size, MOST_SAMPLES), metric="manhattan", copy=True).fit(features)
    cpu_s = time.process_time() - began
    index = rand_index(list(peer.labels_), [member["cluster"] for member in members])
    return f"{index:.4f} on {len(members):,} jobs, in {cpu_s:.0f} s"


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as name:
        # Timed first: a child's peak memory starts at that of this process.
        runs = []
        for mix in sys.argv[2:] or ("kinds", "noise", "identical"):
            database = Path(os.environ.get("DATABASE", Path(name) / f"{mix}.db"))
            if not database.exists():
                generate(Path(name) / mix, count, mix)
                measure(IOTIDE, "fleet", "index", "-q", "--db", database, Path(name) / mix)
            runs.append((mix, database, measure(IOTIDE, "fleet", "cluster", "--db", database)))
        print("| Jobs | CPU, s | MiB | Clusters | In none | ARI, kinds | ARI, scikit-learn |")
        print("|---|--:|--:|--:|--:|--:|---|")
        for mix, database, cost in runs:
            peer = agreement(database, min(PEER_JOBS, count)) if PEER_JOBS else ""
            print(
                f"| {count:,}, {mix} | {cost.cpu_s:.1f} | {cost.peak_mib:.0f} "
                f"| {recovery(database)} | {peer} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
