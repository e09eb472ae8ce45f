"""The setting, and sweeps, with this process as the only rank."""

import datetime
import json
import shutil

import numpy
import pytest
from common import bytes_in, bytes_read, data_in, read, runs_in
from support import iotide as command

import iotide


def test_not_counting_differs_from_counting_nothing(tmp_path):
    assert bytes_read(None) == {}
    with iotide.configure_io_summary(include=tmp_path):
        assert bytes_read(None) == {0: 0}
    assert bytes_read(None) == {}


def test_each_part_of_the_setting_stays_until_it_is_given(tmp_path):
    data = data_in(tmp_path)
    with iotide.configure_io_summary(enabled=False, include="nothing"):
        iotide.configure_io_summary(timeline=True)
        assert bytes_read(None) == {}
        iotide.configure_io_summary(enabled=True)
        read(data, 5)
        assert bytes_read(None) == {0: 0}
        iotide.configure_io_summary(include=[])
        read(data, 5)
        assert iotide.combine(iotide.gather_io_summary()).busy_ns > 0


def test_the_variable_gives_way_to_an_argument_and_to_what_was_kept(monkeypatch):
    monkeypatch.setenv("IOTIDE_GATHER", "No")
    with iotide.configure_io_summary():
        assert not bytes_read(None)
    with iotide.configure_io_summary(enabled=True), iotide.configure_io_summary():
        assert bytes_read(None)
    monkeypatch.setenv("IOTIDE_GATHER", "perhaps")
    with pytest.raises(ValueError, match="IOTIDE_GATHER takes yes or no"):
        iotide.configure_io_summary()


def test_a_refused_setting_leaves_the_old_one(tmp_path):
    with iotide.configure_io_summary(include=tmp_path):
        with pytest.raises(iotide.Error, match="cannot count on rank 0"):
            iotide.configure_io_summary(include="[")
        assert bytes_read(None) == {0: 0}


@pytest.mark.parametrize("engine", ["dask", [], [object()], 3, True])
def test_other_engines_are_refused(engine):
    with pytest.raises(TypeError, match="mpi4py communicator"):
        iotide.gather_io_summary(engine)


def test_a_sweep_has_the_layout_of_a_results_file(tmp_path):
    data, results = data_in(tmp_path), tmp_path / "results.jsonl"
    details = {"dataset_path": data, "scale_factor": 10, "metadata": {"threads": numpy.int64(4)}}
    with iotide.Sweep(results, engine_name="mine", include=data, **details) as sweep:
        for size in 10, 20:
            read(data, 500)
            with sweep.measure(1):
                read(data, size)
        with pytest.warns(iotide.QueryWarning, match="query join"), sweep.measure("join"):
            raise OSError("caf\udce9\nis gone")
    (run,) = runs_in(results)
    assert datetime.datetime.fromisoformat(run.pop("timestamp")).tzinfo
    assert len(run.pop("run_id")) == 36
    records = run.pop("records")
    assert run == {
        **{"iotide_sweep": 1, "engine_name": "mine", "frontend": "local", "n_workers": 1},
        **{"dataset_path": str(data), "scale_factor": 10, "metadata": {"threads": 4}},
        "iterations": 2,
    }
    for iteration, record in enumerate(records["1"]):
        assert (record["query"], record["iteration"], record["status"]) == (1, iteration, "success")
        assert bytes_in(record) == {"0": 10 + 10 * iteration}
        assert record["duration"] > 0
    (failed,) = records["join"]
    assert set(failed) == {"query", "iteration", "status", "traceback"}
    assert failed["traceback"].endswith("OSError: caf?\nis gone\n")
    printed = command("runs", results).stdout
    assert "mine  frontend=local" in printed
    assert all(words in printed for words in ("10 B", "20 B", "no successful iterations"))


@pytest.mark.parametrize(("fault", "keep_going"), [(KeyError, False), (KeyboardInterrupt, True)])
def test_a_sweep_that_is_broken_off_is_still_appended(fault, keep_going, tmp_path):
    results = tmp_path / "results.jsonl"
    results.write_text('{"cut": ')
    sweep = iotide.Sweep(results, keep_going=keep_going, enabled=False)
    with pytest.raises(fault), sweep:
        with sweep.measure(1):
            pass
        with sweep.measure(1):
            raise fault
    cut, line = results.read_text().splitlines()
    done, failed = json.loads(line)["records"]["1"]
    assert (cut, done["status"], failed["status"]) == ('{"cut": ', "success", "error")
    assert "io_summaries" not in done


def test_counting_ends_even_if_the_results_cannot_be_written(tmp_path):
    (folder := tmp_path / "results").mkdir()
    with pytest.raises(FileNotFoundError), iotide.Sweep(folder / "runs.jsonl"):
        assert bytes_read(None)
        shutil.rmtree(folder)
    assert bytes_read(None) == {}


def test_a_sweep_is_refused_before_the_work(tmp_path):
    with pytest.raises(FileNotFoundError):
        iotide.Sweep(tmp_path / "absent/runs.jsonl").__enter__()
    with pytest.raises(TypeError, match="cannot go into a results file"):
        iotide.Sweep(tmp_path / "runs.jsonl", metadata={"what": object()})
    with pytest.raises(ValueError, match="belongs inside"):
        iotide.Sweep(tmp_path / "runs.jsonl").measure(1).__enter__()
    assert bytes_read(None) == {}
