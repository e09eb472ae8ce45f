"""A real local Dask cluster, whose workers are processes."""

import os
import signal
import time

import dask
import pytest
from common import bytes_in, bytes_read, data_in, read, runs_in
from distributed import Client, Worker, WorkerPlugin
from on_dask import local_cluster

import iotide


@pytest.fixture(scope="module")
def client():
    dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"})
    # Had the workers' own variable any say, they would not count.
    with local_cluster(n_workers=2, env={"IOTIDE_GATHER": "no"}) as cluster, Client(cluster) as it:
        yield it


def pids(client):
    answers = client.run(lambda dask_worker: (dask_worker.name, os.getpid()), on_error="ignore")
    return dict(answers.values())


def read_on(client, sizes, data):
    client.gather([client.submit(read, data, sizes[n], workers=[n], pure=False) for n in sizes])


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_on_clear_reconfigure_and_off(client, tmp_path):
    data = data_in(tmp_path)
    assert bytes_read(client) == {}
    with iotide.configure_io_summary(client, include=data):
        read_on(client, {1: 20}, data)
        assert bytes_read(client) == bytes_read(client, clear=True) == {0: 0, 1: 20}
        read_on(client, {0: 3}, data)
        assert bytes_read(client) == {0: 3, 1: 0}
        with Client(client.scheduler.address, set_as_default=False) as other:
            iotide.configure_io_summary(other, timeline=True)
        read_on(client, {1: 7}, data)
        read_on(client, {1: 100}, __file__)
        assert bytes_read(client) == {0: 0, 1: 7}
        iotide.configure_io_summary(client, False)
        iotide.configure_io_summary(client)
        assert bytes_read(client) == {}


def test_the_callers_variable_decides(client, monkeypatch):
    monkeypatch.setenv("IOTIDE_GATHER", "off")
    with iotide.configure_io_summary(client):
        assert bytes_read(client) == {}


def test_a_sweep(client, tmp_path):
    data = data_in(tmp_path)
    with iotide.Sweep(tmp_path / "runs.jsonl", client, include=data) as sweep, sweep.measure(1):
        read_on(client, {0: 1, 1: 2}, data)
    (run,) = runs_in(tmp_path / "runs.jsonl")
    assert (run["frontend"], run["n_workers"]) == ("dask", 2)
    assert bytes_in(run["records"]["1"][0]) == {"0": 1, "1": 2}


def test_a_worker_that_cannot_count_undoes_the_call(client):
    with pytest.raises(iotide.Error, match=r"rank 0 \(and 1 more\)"):
        iotide.configure_io_summary(client, include="[")
    assert bytes_read(client) == {}


def test_a_stuck_worker_is_absent_and_holds_up_no_clean_up(client, tmp_path):
    stuck = pids(client)[0]
    try:
        with pytest.raises(KeyError), iotide.configure_io_summary(client, timeout=3):
            os.kill(stuck, signal.SIGSTOP)
            with pytest.warns(iotide.AbsentRankWarning, match="rank 0"):
                assert 0 not in bytes_read(client, timeout=1)
            raise KeyError
    finally:
        os.kill(stuck, signal.SIGCONT)
    until(lambda: bytes_read(client) == {})


def test_workers_that_die_restart_join_and_leave(client, tmp_path):
    data = data_in(tmp_path)
    with iotide.configure_io_summary(client, include=data):
        read_on(client, {0: 1, 1: 20}, data)
        os.kill(killed := pids(client)[0], signal.SIGKILL)
        until(lambda: pids(client).get(0, killed) != killed)
        read_on(client, {0: 300}, data)
        assert bytes_read(client) == {0: 300, 1: 20}

        client.cluster.scale(3)
        client.wait_for_workers(3)
        read_on(client, {2: 4}, data)
        assert bytes_read(client) == {0: 300, 1: 20, 2: 4}
        client.retire_workers(names=[1], close_workers=True)
        assert bytes_read(client) == {0: 300, 2: 4}

        client.restart()
        iotide.configure_io_summary(client)
        read_on(client, {2: 5}, data)
        read_on(client, {2: 100}, __file__)
        assert bytes_read(client) == {0: 0, 2: 5}


class FailingTeardown(WorkerPlugin):
    def teardown(self, worker):
        raise RuntimeError("this teardown fails")


def test_workers_in_one_process_count_once_and_stop_after_a_failed_teardown(tmp_path):
    data = data_in(tmp_path)
    in_threads = {"worker_class": Worker, "processes": False, "protocol": "tcp://"}
    with local_cluster(n_workers=2, **in_threads) as cluster, Client(cluster) as client:
        client.register_plugin(FailingTeardown())
        iotide.configure_io_summary(client, include=data)
        read_on(client, {0: 1, 1: 20}, data)
        assert bytes_read(client, clear=True) == {0: 21}
        counters = [it.plugins["iotide-io-summary"].counter for it in cluster.workers.values()]
        assert all(counter.read(False) for counter in counters)
    assert not any(counter.read(False) for counter in counters)
