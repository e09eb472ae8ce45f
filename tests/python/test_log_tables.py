"""iotide.open and its tables, against the commands and with the real consumers of Arrow."""

import gc
import os
import pickle
import re
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from recording import record
from support import BUILD, IOTIDE, ROOT, execute, iotide_json, python, synthetic_log
from support import iotide as command

import iotide

TABLES = ["processes", "files", "counters", "timeline", "trace", "regions", "metadata", "notes"]
ODD_NAMES = [b"caf\xe9", b"caf\xef\xbf\xbde9", "café\n".encode(), b"cut\xe2\x82", b"\xed\xa0\x80"]
WORKLOAD = f"""
import os
for size, name in enumerate({ODD_NAMES!r}, 1):
    with open(name, "wb") as file:
        file.write(bytes(size))
os.path.exists("absent")
os.system("head -c 5000 /dev/zero > data; cat data | wc -c; exit 3")
"""


def rows(table):
    arrow = pyarrow.table(table)
    arrow.validate(full=True)
    return arrow.to_pylist()


def assert_files_agree(log, path):
    printed = iotide_json("files", path)
    assert len(rows(log.files())) == len(printed)
    for ours, theirs in zip(rows(log.files()), printed, strict=True):
        theirs.setdefault("bytes_are_estimates", 0)
        theirs = {key: None if theirs[key] == "" else theirs[key] for key in ours}
        assert ours == pytest.approx(theirs, abs=1e-9)


@pytest.fixture
def recorded(tmp_path):
    return record(tmp_path, sys.executable, "-S", "-c", WORKLOAD, flags=["--trace"])


@pytest.fixture(scope="module")
def long_trace(tmp_path_factory):
    return synthetic_log(tmp_path_factory.mktemp("long") / "long.iotide", 2, 3, 200_000)


def test_tables_agree_with_the_commands(recorded, tmp_path):
    log = iotide.open(recorded.path)
    assert (log.format, log.complete, log.has_trace) == ("iotide", True, True)
    assert_files_agree(log, recorded.path)

    keys = ["pid", "parent_pid", "host", "command", "ending", "exit_status", "signal"]
    ours, theirs = (
        {tuple(row[key] for key in keys) for row in table}
        for table in (rows(log.processes()), recorded.processes)
    )
    assert ours == theirs
    assert 3 in log.processes().to_polars()["exit_status"]

    by_rank = recorded.by_rank(tmp_path / "data")
    counters = [row for row in rows(log.counters("posix")) if row["path"] == f"{tmp_path}/data"]
    assert {row["rank"] for row in counters} == set(by_rank)
    for row in counters:
        for name in "OPENS", "READS", "BYTES_READ", "BYTES_WRITTEN", "F_READ_TIME":
            assert row[name] == pytest.approx(by_rank[row["rank"]][name], abs=1e-6)

    for ours, theirs in zip(rows(log.trace()), recorded.operations(), strict=True):
        for key in "layer", "rank", "kind", "offset", "asked", "moved", "errno":
            assert str(-1 if ours[key] is None else ours[key]) == theirs[key]
        assert ours["end_s"] == pytest.approx(float(theirs["end_s"]), abs=1e-9)

    written = sum(row["bytes_written"] for row in rows(log.timeline()))
    assert written == sum(row["bytes_written"] for row in recorded.files) >= 5015
    assert {row["layer"] for row in rows(log.timeline("STDIO"))} == {"STDIO"}
    assert "-S" in {row["key"]: row["value"] for row in rows(log.metadata())}["cmdline"]


def test_names_that_are_not_utf8_stay_valid_and_distinct(recorded, tmp_path):
    log = iotide.open(recorded.path)
    names = ["caf\ufffde9", "caf\ufffdef\ufffdbf\ufffdbde9", "café\n", "cut\ufffde2\ufffd82"]
    expected = {f"{tmp_path}/{name}": size for size, name in enumerate(names, 1)}
    for table, column in (log.files(), "bytes_written"), (log.counters(), "BYTES_WRITTEN"):
        assert expected.items() <= {(row["path"], row[column]) for row in rows(table)}
    assert expected.items() <= {(row["path"], row["moved"]) for row in rows(log.trace())}


def test_every_consumer_takes_every_table(recorded, tmp_path):
    log = iotide.open(recorded.path)
    for name in TABLES:
        table = getattr(log, name)()
        expected = rows(table)
        assert polars.DataFrame(table).to_dicts() == table.to_polars().to_dicts() == expected
        assert len(pandas.DataFrame.from_arrow(table)) == len(table.to_pandas()) == len(expected)
        assert duckdb.sql('SELECT * FROM "table"').fetchall() == [
            tuple(row.values()) for row in expected
        ]
        table.to_parquet(tmp_path / "table.parquet")
        assert pyarrow.parquet.read_table(tmp_path / "table.parquet").to_pylist() == expected


def test_batches_with_different_dictionaries_join(recorded):
    log = iotide.open(recorded.path)
    paths, small = [row["path"] for row in rows(log.trace())], log.trace(batch_rows=7)
    assert list(small.to_pandas()["path"]) == list(small.to_polars()["path"]) == paths
    assert [path for (path,) in duckdb.sql("SELECT path FROM small").fetchall()] == paths


REGIONS = """
import iotide, os
file = os.open("out", os.O_CREAT | os.O_WRONLY)
with iotide.region("outer"):
    os.write(file, bytes(1))
    size = 20 if os.fork() else 300
    for _ in range(2):
        with iotide.region("inner"):
            os.write(file, bytes(size))
if size == 20:
    os.wait()
"""


def test_regions_over_all_ranks_and_for_each(tmp_path):
    run = [IOTIDE, "run", "--trace", "-o", tmp_path / "log.iotide", "--"]
    python("-c", REGIONS, before=run, cwd=tmp_path)
    log = iotide.open(tmp_path / "log.iotide")
    root, outer, inner = rows(log.regions())
    assert (root["parent"], outer["parent"], inner["parent"]) == (None, 0, outer["region"])
    assert (inner["name"], inner["path"], inner["depth"]) == ("inner", "outer/inner", 2)
    assert (outer["bytes_written"], outer["exclusive_bytes_written"]) == (641, 1)
    assert (inner["calls"], inner["ranks"], inner["waiting_share"]) == (4, 2, None)
    assert [inner[f"bytes_written_{it}"] for it in ("min", "max", "mean")] == [40, 600, 320]
    by_rank = [row for row in rows(log.regions(by_rank=True)) if row["name"] == "inner"]
    assert [(row["rank"], row["bytes_written"]) for row in by_rank] == [(0, 40), (1, 600)]
    assert sum(row["moved"] for row in rows(log.trace()) if row["region"] == inner["region"]) == 640


def test_what_was_not_measured_is_null(tmp_path):
    (tmp_path / "io.csv").write_text("ts;size\n1500;7\n1750;8\n4000;9\n")
    log = iotide.open(tmp_path / "io.csv", column={"time": "ts", "bytes": "size"}, time_unit="ms")
    (file,) = rows(log.files())
    assert (file["path"], file["opens"], file["bytes_written"]) == (None, None, 24)
    assert [row["start_s"] for row in rows(log.trace())] == [1.5, 1.75, 4]
    assert log.trace().to_pandas()["offset"].dtype == "Int64"


def test_amounts_that_are_not_bytes_have_another_name(tmp_path):
    (tmp_path / "io.csv").write_text("time,bytes\n0,0.25\n1,0.5\n5,0.125\n")
    log = iotide.open(tmp_path / "io.csv")
    assert "moved" not in rows(log.trace())[0]
    first, second, _ = (row["amount"] for row in rows(log.trace()))
    assert second == pytest.approx(2 * first, rel=1e-5)


def test_lost_data_is_warned_of(tmp_path):
    (tmp_path / "io.csv").write_text("time,bytes\n0,1\n1,NaN\n5,1\n")
    with pytest.warns(iotide.IncompleteWarning, match="io.csv"):
        log = iotide.open(tmp_path / "io.csv")
    assert not log.complete
    assert any(row["kind"] == "loss" and "NaN" in row["text"] for row in rows(log.notes()))


def test_a_summary_is_the_commands(recorded):
    summary = iotide.open(recorded.path).summary(all=True, by_process=True)
    assert summary == iotide_json("summary", recorded.path, "--all", "--by-process")
    assert summary.job is summary["job"]
    text = command("summary", recorded.path, "--top=2", env={"LC_ALL": "C.UTF-8"}).stdout
    assert str(iotide.open(recorded.path).summary(top=2)) == text
    assert str(pickle.loads(pickle.dumps(summary))) == str(summary)


def test_errors_are_exceptions(tmp_path, capfd):
    with pytest.raises(FileNotFoundError):
        iotide.open(tmp_path / "absent")
    odd = os.fsencode(tmp_path) + b"/\xff"
    open(odd, "w").close()
    with pytest.raises(iotide.Error, match=r"/\\xff: offset 0: the file is empty"):
        iotide.open(odd)
    path = synthetic_log(tmp_path / "plain.iotide", 1, 1)
    with pytest.raises(ValueError, match="has no option --colour"):
        iotide.open(path, colour="red")
    with pytest.raises(ValueError, match="NUL"):
        iotide.open(path, metric="a\0b")
    with iotide.open(path) as log:
        with pytest.raises(iotide.Error, match=r"plain\.iotide: has no trace"):
            log.trace()
        with pytest.raises(ValueError, match="not 'NFS'"):
            log.files("NFS")
        with pytest.raises(TypeError, match="pass on its path"):
            pickle.dumps(log)
    with pytest.raises(ValueError, match="closed"):
        log.files()
    assert capfd.readouterr() == ("", "")


def test_damage_inside_a_trace_is_an_error_and_leaves_no_file(long_trace, tmp_path):
    damaged = bytearray(long_trace.read_bytes())
    damaged[len(damaged) * 3 // 4] ^= 1
    (tmp_path / "bad.iotide").write_bytes(damaged)
    trace = iotide.open(tmp_path / "bad.iotide").trace()
    for read in trace.to_pandas, trace.to_polars, lambda: trace.to_parquet(tmp_path / "t.parquet"):
        with pytest.raises(iotide.Error, match=r"bad\.iotide: offset \d+"):
            read()
    assert os.listdir(tmp_path) == ["bad.iotide"]


def test_mapped_bytes_are_marked_as_estimates(tmp_path):
    (tmp_path / "data").write_bytes(bytes(4096))
    script = "import mmap; f = open('data', 'r+b'); mmap.mmap(f.fileno(), 0)[0]"
    log = iotide.open(record(tmp_path, sys.executable, "-S", "-c", script, flags=["--trace"]).path)
    for table in log.files(), log.timeline(), log.trace():
        marks = {(row["layer"] == "MMAP", row["bytes_are_estimates"]) for row in rows(table)}
        assert marks == {(True, 1), (False, 0)}


def test_a_trace_comes_in_batches_to_any_number_of_threads(long_trace):
    with iotide.open(long_trace) as log:
        trace = log.trace(batch_rows=60_000)
    with ThreadPoolExecutor(4) as pool:
        sizes = list(pool.map(lambda _: [len(batch) for batch in trace.batches()], range(4)))
    assert sizes == [[60_000, 60_000, 60_000, 20_000]] * 4


def test_streams_that_are_dropped_let_go_of_the_file(long_trace):
    def holders():
        return [n for n in os.listdir("/proc/self/fd") if names(f"/proc/self/fd/{n}")]

    def names(link):
        return os.path.realpath(link) == str(long_trace)

    gc.collect()
    trace = iotide.open(long_trace).trace()
    unread, begun = trace.__arrow_c_stream__(), trace.batches()
    next(begun)
    assert len(holders()) == 1
    with pytest.raises(ZeroDivisionError):
        print(trace.__arrow_c_stream__(), 1 / 0)
    del trace, unread, begun
    assert holders() == []


def test_a_program_may_end_in_the_middle_of_a_trace(long_trace):
    python("-c", f"import iotide; b = iotide.open({str(long_trace)!r}).trace().batches(); next(b)")


def test_other_threads_run_during_a_call(tmp_path):
    """open() waits in C for a pipe that only another Python thread can fill."""
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_text, args=["time,bytes\n" + "1,1\n" * 50_000])
    writer.start()
    assert iotide.open(pipe).summary().layers["POSIX"]["bytes_written"] == 50_000
    writer.join()


def test_the_library_exports_its_header_and_no_more():
    listing = execute("nm", "-D", "--defined-only", BUILD / "lib/libiotide-log.so").stdout
    declared = re.findall(r"IOTIDE_API .*?(\w+)\(", (ROOT / "include/iotide/log.h").read_text())
    assert sorted(re.findall(r" [TDB] (\w+)", listing)) == sorted(declared)


def test_every_format_of_the_corpus(corpus):
    formats = set()
    for path in sorted(corpus.rglob("*")):
        if not path.is_file() or path.stat().st_size > 100_000 or path.name.endswith("txt.gz"):
            continue
        printed = command("summary", path, status=None)
        if printed.returncode:
            with pytest.raises(iotide.Error):
                iotide.open(path)
            continue
        with warnings.catch_warnings(action="ignore", category=iotide.IncompleteWarning):
            log = iotide.open(path)
        formats.add(log.format)
        assert_files_agree(log, path)
        for name in TABLES:
            if name != "trace" or log.has_trace:
                getattr(log, name)().to_arrow().validate(full=True)
    assert "darshan" in formats and len(formats) >= 3
