"""SummaryMonitor and Summary."""

import copy
import dataclasses
import json
import multiprocessing
import os
import pickle
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import iotide


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").write_bytes(bytes(1000))
    return tmp_path / "data"


def read(path, size):
    with open(path, "rb", buffering=0) as file:
        return len(file.read(size))


@pytest.fixture
def summary(data):
    with iotide.SummaryMonitor(include=data) as monitor:
        read(data, 100)
    return monitor.get()


def test_totals_and_derived_figures(data):
    earliest = time.time_ns()
    with open(data, "r+b", buffering=0) as file, iotide.SummaryMonitor(include=data) as monitor:
        os.pwrite(file.fileno(), bytes(800), 0)
        os.pread(file.fileno(), 1500, 0)
        with pytest.raises(OSError):
            os.pread(file.fileno(), 7, -1)
    it = monitor.get()
    assert (it.num_ops, it.num_reads, it.num_writes, it.num_errors) == (3, 2, 1, 1)
    assert (it.bytes_requested, it.bytes_transferred) == (2307, 1800)
    assert (it.bytes_read, it.bytes_written) == (1000, 800)
    assert abs(it.start_unix_ns - earliest) < 60e9
    assert 0 < it.busy_ns <= it.wall_ns == it.end_unix_ns - it.start_unix_ns
    assert it.busy_fraction == pytest.approx(it.busy_ns / it.wall_ns)
    assert it.busy_bytes_per_sec == pytest.approx(1800e9 / it.busy_ns)
    assert it.mean_duration_ns == it.total_duration_ns // 3
    assert list(it.by_backend) == ["POSIX", "GDS", "MMAP", "REMOTE_HTTP", "REMOTE_HDFS"]
    assert it.by_backend["POSIX"]["bytes_transferred"] == 1800

    printed, fields = json.loads(it.to_json()), dataclasses.asdict(it)
    assert printed.pop("by_backend") == fields.pop("by_backend")
    assert printed == pytest.approx(fields, rel=1e-5)
    assert "  operations           3 (2 read, 1 write)\n" in str(it)
    assert "GDS" in it.report(all_rows=True) and "GDS" not in it.report()


def test_monitors_overlap_reset_and_stop(data):
    outer = iotide.SummaryMonitor(include=data)
    read(data, 1)
    with iotide.SummaryMonitor(include=data) as inner:
        read(data, 20)
        assert outer.get(clear=True).bytes_read == 21
        read(data, 300)
    read(data, 4)
    inner.stop()
    assert (inner.get().bytes_read, outer.get().bytes_read) == (320, 304)
    assert inner.get() == inner.get()
    inner.reset()
    assert (inner.get().num_ops, inner.get().wall_ns) == (0, 0)


def test_intervals_add_up_while_threads_read(data):
    monitor = iotide.SummaryMonitor(include=data)
    readings = [monitor.get()]
    with ThreadPoolExecutor(8) as pool:
        readings += [monitor.get() for _ in pool.map(read, [data] * 400, [10] * 400)]
    intervals = list(map(iotide.Summary.since, readings[1:], readings))
    whole = readings[-1].since(readings[0])
    assert whole.bytes_read == 4000
    for field in "bytes_read", "busy_ns", "wall_ns", "total_duration_ns":
        assert sum(getattr(each, field) for each in intervals) == getattr(whole, field)


def test_since_takes_only_an_earlier_reading_of_the_span(summary):
    monitor = iotide.SummaryMonitor()
    first, second = monitor.get(), monitor.get()
    assert monitor.since(pickle.loads(pickle.dumps(first))).start_unix_ns == first.end_unix_ns
    for wrong in summary, monitor.since(second):
        with pytest.raises(ValueError):
            monitor.since(wrong)
    monitor.reset()
    with pytest.raises(ValueError):
        monitor.since(second)
    with pytest.raises(TypeError):
        monitor.since(None)


def test_a_summary_is_a_value(summary):
    copies = [pickle.loads(pickle.dumps(summary)), copy.deepcopy(summary)]
    assert {summary, *copies} == {iotide.Summary.deserialize(bytearray(summary.serialize()))}
    assert "bytes_read=100" in repr(summary)
    with pytest.raises(AttributeError):
        summary.bytes_read = 0
    with pytest.raises(TypeError, match="combine"):
        sum(copies)
    with pytest.raises(TypeError):
        pickle.dumps(iotide.SummaryMonitor())


def test_bad_bytes_are_refused_each_with_its_reason(summary):
    good, reasons = summary.serialize(), set()
    for bad in good[:-1], b"KVSM" + good[4:], good[:60] + bytes([good[60] ^ 1]) + good[61:]:
        with pytest.raises(ValueError) as refusal:
            iotide.Summary.deserialize(bad)
        reasons.add(str(refusal.value))
    assert len(reasons) == 3


def test_filters_keep_imports_out(tmp_path, monkeypatch):
    for name in "run[1]/a.bin", "run[1]/b.txt", "run1/c.bin", "code/fresh_module.py":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("#" * 5000)
    (tmp_path / "link").symlink_to("run1")
    monkeypatch.syspath_prepend(tmp_path / "code")
    monitors = [
        iotide.SummaryMonitor(include=tmp_path / "run[1]"),
        iotide.SummaryMonitor(include="*.bin"),
        iotide.SummaryMonitor(
            include=[tmp_path], exclude=[tmp_path / "code", f"{tmp_path}/*/a.bin"]
        ),
        iotide.SummaryMonitor(include=tmp_path / "link"),
        iotide.SummaryMonitor(),
    ]
    __import__("fresh_module")
    for name, size in ("run[1]/a.bin", 1), ("run[1]/b.txt", 20), ("run1/c.bin", 300):
        read(tmp_path / name, size)
    *filtered, everything = (monitor.get().bytes_read for monitor in monitors)
    assert filtered == [21, 301, 320, 300]
    assert everything >= 5321
    with pytest.raises(ValueError, match=r"\["):
        iotide.SummaryMonitor(include="run[")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_count_on_request(method, data):
    alone = iotide.SummaryMonitor(include=data)
    with iotide.SummaryMonitor(include=data, children=True) as family:
        read(data, 1)
        with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
            assert sum(pool.map(read, [data] * 4, [20] * 4)) == 80
            assert family.get().bytes_read == 81
        subprocess.run(["dd", f"if={data}", "bs=300", "count=1"], capture_output=True, check=True)
    assert (family.get().bytes_read, alone.get().bytes_read) == (381, 1)


def test_a_parquet_reader_that_is_loaded_later_is_counted(tmp_path):
    path = tmp_path / "table.parquet"
    with iotide.SummaryMonitor(include=path) as monitor:
        import polars

        polars.DataFrame({"value": range(500_000)}).write_parquet(path, compression="uncompressed")
        assert len(polars.scan_parquet(path).collect()) == 500_000
    assert monitor.get().bytes_written == path.stat().st_size
    assert monitor.get().bytes_read == pytest.approx(path.stat().st_size, rel=0.05)


def test_combining(data, summary):
    timed = []
    for size in 100, 400:
        with iotide.SummaryMonitor(include=data, timeline=True) as monitor:
            read(data, size)
        timed.append(monitor.get())
    both = iotide.combine(dict(enumerate(timed)))
    assert (both.num_summaries, both.bytes_read, both.read_skew) == (2, 500, 4)
    assert max(each.busy_ns for each in timed) <= both.busy_at_least_ns <= both.busy_ns
    assert both.busy_ns <= both.busy_at_most_ns <= sum(each.busy_ns for each in timed)
    assert json.loads(both.to_json())["bytes_read"] == 500
    assert "skew" in str(both)
    assert pickle.loads(pickle.dumps(both)) == both
    assert iotide.combine([summary, *timed]).busy_ns is None
    with pytest.raises(ValueError):
        iotide.combine([])
