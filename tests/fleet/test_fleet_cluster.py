"""`fleet cluster`, beside scikit-learn and the kinds that the logs were made from."""

import math
import shutil
from collections import Counter

import numpy as np
import pytest
from centre import fleet, kind_of, make_logs, rows
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from support import iotide, synthetic_log


def features_of(members):
    names = [name for name in members[0] if name.endswith("_share") or name.startswith("log_")]
    return np.array([[member[name] for name in names] for member in members])


def labels_of(members):
    return [member["cluster"] or 0 for member in members]


def agreement(database, size, samples, epsilon=0.0):
    flags = ("--min-size", size, "--min-samples", samples, "--epsilon", epsilon)
    members = fleet("cluster", database, "--members", *flags)
    peer = HDBSCAN(size, samples, epsilon, metric="manhattan", copy=True).fit(features_of(members))
    assert peer.labels_.max() > 0
    return adjusted_rand_score(peer.labels_, labels_of(members))


@pytest.mark.parametrize(("size", "samples"), [(10, 10), (5, 5), (30, 3), (20, 40)])
def test_clusters_agree_with_scikit_learn(year, size, samples):
    assert agreement(year, size, samples) >= 0.98


@pytest.mark.parametrize("mix", ["kinds", "noise"])
def test_with_no_ties_the_labels_are_scikit_learns_exactly(tmp_path, mix):
    """With one sample, core distances are 0. Tiny clusters then show any wrong edge."""
    make_logs(tmp_path / "logs", 1000, "iotide", mix)
    fleet("index", tmp_path / "db", tmp_path / "logs")
    assert agreement(tmp_path / "db", 2, 1) == 1


def test_epsilon_keeps_near_groups_together(year):
    flags = ("--min-size", 2, "--min-samples", 1)
    plain = fleet("cluster", year, *flags)["clusters"]
    joined = fleet("cluster", year, *flags, "--epsilon", 3)["clusters"]
    assert len(joined) < len(plain) and joined[0]["jobs"] >= plain[0]["jobs"]


def test_the_known_kinds_are_recovered_and_described(year):
    members = fleet("cluster", year, "--members")
    assert adjusted_rand_score([kind_of(m["log"]) for m in members], labels_of(members)) > 0.85
    clusters = {kind_of(c["typical_log"]): c for c in fleet("cluster", year)["clusters"]}
    for cluster in clusters.values():
        own = [member for member in members if member["cluster"] == cluster["cluster"]]
        assert cluster["jobs"] == len(own)
        assert cluster["users"][0]["jobs"] == max(Counter(m["user"] for m in own).values())
        assert [cluster["throughput"][key] for key in ("p10", "median", "p90")] == pytest.approx(
            np.percentile([member["throughput"] for member in own], [10, 50, 90])
        )
    for kind, words in (("training", "random access"), ("database", "many syncs")):
        assert any(trait["text"].startswith(words) for trait in clusters[kind]["traits"])
    assert clusters["strided"]["programs"][0]["name"] == "ocean"
    assert "set apart by" in iotide("fleet", "cluster", "--db", year).stdout


def test_features_are_shares_and_magnitudes_of_the_counters(tmp_path):
    fleet("index", tmp_path / "db", synthetic_log(tmp_path / "a.iotide", ranks=2, files=3))
    (member,) = fleet("cluster", tmp_path / "db", "--members")
    shares = {"read": 0.5, "unique_files": 1, "write_1k_10k": 1}
    shares |= dict.fromkeys(("sequential", "consecutive", "misaligned"), 6 / 18)
    amounts = {"bytes": 24 * 4096, "operations": 48, "processes": 2, "run_time": 60}
    amounts |= dict.fromkeys(("files", "opens", "seeks", "stats"), 6)
    expected = {f"{name}_share": share for name, share in shares.items()}
    expected |= {f"log_{name}": math.log10(1 + amount) for name, amount in amounts.items()}
    assert {name: value for name, value in list(member.items())[6:] if value} == pytest.approx(
        expected
    )
    assert "too few jobs" in iotide("fleet", "cluster", "--db", tmp_path / "db").stdout


def test_too_many_samples_are_named_as_the_cause_of_no_clusters(year):
    result = iotide("fleet", "cluster", "--db", year, "--program", "align", "--min-samples", 1000)
    assert "fewer jobs than --min-samples" in result.stdout


def test_identical_jobs_make_one_cluster_a_kind(tmp_path):
    make_logs(tmp_path / "logs", 600, "iotide", "identical")
    fleet("index", tmp_path / "db", tmp_path / "logs")
    members = fleet("cluster", tmp_path / "db", "--members")
    assert adjusted_rand_score([kind_of(m["log"]) for m in members], labels_of(members)) == 1
    one = iotide("fleet", "cluster", "--db", tmp_path / "db", "--program", "ocean").stdout
    assert "of one kind" in one
    assert fleet("cluster", tmp_path / "db", "--program", "nobody's")["jobs"] == 0


def test_like_finds_the_nearest_jobs_and_compares_throughput(year, tmp_path):
    members = fleet("cluster", year, "--members")
    own = [member for member in members if kind_of(member["log"]) == "strided"]
    slowest = min(own, key=lambda member: member["throughput"])
    like = fleet("cluster", year, "--like", shutil.copy(slowest["log"], tmp_path), "-n", 7)
    distances = np.abs(features_of(members) - features_of([slowest])).sum(axis=1)
    nearest = [members[index] for index in np.argsort(distances)[1:8]]
    assert [job["log"] for job in like["neighbours"]] == [job["log"] for job in nearest]
    assert like["faster"] == 7 and not like["outlier"]
    usual = np.median([job["throughput"] for job in nearest])
    assert like["throughput_ratio"] == pytest.approx(slowest["throughput"] / usual)


def test_like_says_what_differs_and_what_else_ran(year, tmp_path):
    database = shutil.copy(year, tmp_path / "copy.db")
    (job,) = rows(year, "SELECT * FROM jobs WHERE log LIKE '%strided%' ORDER BY key LIMIT 1")
    rows(database, "UPDATE jobs SET stats = 0, start_time = 1e9, end_time = 1e9 + 1")
    (other,) = rows(year, "SELECT * FROM jobs WHERE log LIKE '%restart%' ORDER BY wall_s LIMIT 1")
    start = job["start_time"]
    sql = "UPDATE jobs SET start_time = ?, end_time = ? + wall_s WHERE id = ?"
    rows(database, sql, start, start, other["id"])
    like = fleet("cluster", database, "--like", job["log"])
    assert like["differences"][0]["text"].startswith("many stats")
    moved = other["bytes_read"] + other["bytes_written"]
    assert like["others_bytes_per_s"]["value"] == pytest.approx(moved / job["wall_s"])
    foreign = synthetic_log(tmp_path / "a.iotide", 2, 3)
    assert (
        "none of them is close"
        in iotide("fleet", "cluster", "--db", year, "--like", foreign).stdout
    )
