"""`fleet top` and `fleet query`."""

import csv
import io
import os
import shutil
from collections import Counter
from datetime import UTC, datetime

import pytest
from centre import fleet, rows
from support import iotide, iotide_json

MEASURES = {
    "bytes": lambda row: row["bytes_read"] + row["bytes_written"],
    "time": lambda row: row["io_s"],
    "metadata": lambda row: row["metadata_ops"],
}
SOURCES = {
    "users": "SELECT user AS name, * FROM jobs",
    "programs": "SELECT program AS name, * FROM jobs",
    "file_systems": "SELECT mount AS name, * FROM file_systems",
    "findings": "SELECT DISTINCT rule AS name, jobs.* FROM findings JOIN jobs ON id = job",
}


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def in_zone(zone):
    return {"env": os.environ | {"TZ": zone}}


@pytest.mark.parametrize("by", MEASURES)
def test_rankings_are_sums_over_jobs(year, by):
    top = fleet("top", year, "--by", by, "--all")
    for subject, sql in SOURCES.items():
        sums = Counter()
        for row in rows(year, sql):
            sums[row["name"]] += MEASURES[by](row)
        assert [row["name"] for row in top[subject]] == [name for name, _ in sums.most_common()]
        for row in top[subject]:
            assert MEASURES[by](row) == pytest.approx(sums[row["name"]], rel=1e-12)
    assert sum(row["share"] for row in top["users"]) == pytest.approx(1)


def test_a_date_range_takes_whole_local_days(year):
    top = fleet("top", year, "--since", "2025-03-01", "--until", "2025-03-31", **in_zone("XXX-9"))
    first = datetime.fromisoformat("2025-03-01T00:00+09:00").timestamp()
    chosen = rows(
        year, "SELECT 1 FROM jobs WHERE start_time BETWEEN ? AND ?", first, first + 31 * 86400
    )
    assert top["total"]["jobs"] == len(chosen) > 0
    assert fleet("top", year, "--since", "1s")["total"]["jobs"] == 0
    assert "takes a time" in iotide("fleet", "top", "--db", year, "--at", "noon", status=2).stderr


@pytest.mark.parametrize("time", ["25:00", "20260301", "202603011405", "2026-02-30", "1w"])
def test_what_is_not_a_time_is_refused(year, time):
    result = iotide("fleet", "top", "--db", year, "--at", time, status=2)
    assert "--at takes a time such as" in result.stderr


def test_jobs_are_chosen_by_program_user_and_file_system(year):
    user = fleet("top", year, "users", "--program", "align")["users"][0]["name"]
    top = fleet("top", year, "--program", "align", "-u", user, "--file-system", "/projects/a/b")
    chosen = rows(year, "SELECT 1 FROM jobs WHERE program = 'align' AND user = ?", user)
    assert (top["mount"], top["total"]["jobs"]) == ("/projects", len(chosen))
    result = iotide("fleet", "top", "--db", year, "--file-system", "/projectsx", status=1)
    assert "no job used a file system at /projectsx" in result.stderr


def test_a_moment_shows_a_job_in_its_burst_and_not_in_its_lull(year):
    (job,) = rows(
        year,
        "SELECT * FROM jobs JOIN periods ON job = id WHERE log LIKE '%checkpoint%' AND bursts < 14 "
        "AND wall_s > 10000 ORDER BY key LIMIT 1",
    )
    chart = iotide_json("summary", job["log"])["bandwidth"]

    def written_at(part, *more):
        moment = iso(job["start_time"] + (part + 0.5) * chart["bin_s"])
        top = fleet("top", year, "jobs", "--all", "--at", moment, *more)
        return sum(row["bytes_written"] for row in top["jobs"] if row["name"] == job["log"])

    rates = chart["write_bytes_per_s"]
    assert written_at(rates.index(max(rates))) == pytest.approx(max(rates), rel=0.1)
    assert written_at(rates.index(max(rates)), "--file-system", "/home") == 0
    assert written_at(rates.index(0, 10)) == 0


def test_days_add_up_to_the_whole_job(year):
    (job,) = rows(
        year, "SELECT * FROM jobs WHERE wall_s BETWEEN 86400 AND 2e5 ORDER BY key LIMIT 1"
    )
    days = {iso(job["start_time"] + 86400 * day)[:10] for day in range(4)}
    tops = [fleet("top", year, "jobs", "-a", "--at", day, **in_zone("UTC")) for day in days]
    parts = [row for top in tops for row in top["jobs"] if row["name"] == job["log"]]
    assert len(parts) > 1
    for key in ("bytes_read", "bytes_written", "metadata_ops", "io_s"):
        assert sum(part[key] for part in parts) == pytest.approx(job[key], abs=3)


def test_a_recorded_job_is_on_each_file_system_at_its_own_time(tmp_path, spool):
    script = f"head -c 3M /dev/zero > {tmp_path}/a; sleep 5; head -c 1M /dev/zero > {spool}/b"
    iotide("run", "-o", tmp_path / "job.iotide", "--", "sh", "-c", script)
    fleet("index", tmp_path / "db", tmp_path)
    spans = rows(tmp_path / "db", "SELECT * FROM activity WHERE bytes_written ORDER BY start_time")
    early = [span for span in spans if span["mount"] == spans[0]["mount"]]
    late = [span for span in spans if span not in early]
    assert sum(span["bytes_written"] for span in early) == 3 << 20
    assert sum(span["bytes_written"] for span in late) == 1 << 20
    assert early[-1]["end_time"] < late[0]["start_time"]


def test_query_prints_a_table_csv_and_json(year):
    sql = "SELECT program, count(*) AS n, NULL AS nothing_, 0.5 AS half FROM jobs GROUP BY 1; -- x"
    expected = rows(year, sql)
    assert fleet("query", year, sql) == expected
    assert fleet("query", year, "-", input="\ufeff" + sql.replace(" ", "\r\n", 3)) == expected
    table = csv.reader(io.StringIO(iotide("fleet", "query", "--db", year, sql, "--csv").stdout))
    assert list(table)[1:] == [[row["program"], str(row["n"]), "", "0.5"] for row in expected]
    lines = iotide("fleet", "query", "--db", year, sql).stdout.splitlines()
    assert lines[1].split() == [expected[0]["program"], str(expected[0]["n"]), "-", "0.5"]
    wide = iotide("fleet", "query", "--db", year, "SELECT * FROM jobs LIMIT 1").stdout
    assert len(wide.splitlines()) == len(fleet("query", year, "PRAGMA table_info(jobs)"))
    assert fleet("query", year, "SELECT 1 AS a, 2 AS a") == [{"a": 1, "a:2": 2}]
    assert fleet("query", year, "SELECT 1 WHERE 0") == []


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("DELETE FROM jobs", "more than read"),
        ("WITH a AS (SELECT 1) UPDATE jobs SET user = ''", "more than read"),
        ("CREATE TEMP TABLE t (a)", "more than read"),
        ("ATTACH 'new.db' AS other", "more than read"),
        ("VACUUM INTO 'new.db'", "more than read"),
        ("PRAGMA user_version = 7", "more than read"),
        ("SELECT 1; DROP TABLE jobs", "more than one statement"),
        ("SELECT nonsense FROM jobs", "no such column: nonsense"),
        (" ", "is empty"),
    ],
)
def test_query_only_reads(year, tmp_path, sql, complaint):
    before = year.read_bytes()
    assert complaint in iotide("fleet", "query", "--db", year, sql, status=1, cwd=tmp_path).stderr
    assert year.read_bytes() == before and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flag", "ranking", "table", "column"),
    [
        ("--user", "users", "jobs", "user"),
        ("--program", "programs", "jobs", "program"),
        ("--file-system", "file-systems", "file_systems", "mount"),
    ],
)
def test_what_is_shown_as_unknown_can_be_chosen(year, tmp_path, flag, ranking, table, column):
    database = shutil.copy(year, tmp_path)
    job = "id" if table == "jobs" else "job"
    rows(database, f"UPDATE {table} SET {column} = NULL WHERE {job} <= 7")
    assert "unknown" in iotide("fleet", "top", ranking, "--db", database, "--all").stdout
    assert fleet("top", database, flag, "unknown")["total"]["jobs"] == 7


def test_a_nul_cuts_no_answer_short(year):
    answer = fleet("query", year, "SELECT 'a' || char(0) || 'b' AS text, x'00ff' AS blob, 'c' AS c")
    assert answer == [{"text": "X'610062'", "blob": "X'00FF'", "c": "c"}]
