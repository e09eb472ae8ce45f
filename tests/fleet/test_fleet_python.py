"""iotide.fleet, by itself and on a real Dask cluster of local processes."""

import pytest
from centre import contents, fleet, make_logs

import iotide
from iotide.fleet import Tally, index, merge


def test_index_and_merge_on_this_machine(tmp_path):
    logs = make_logs(tmp_path / "logs", 10)
    assert index(tmp_path / "logs", tmp_path / "all.db") == Tally(10, 10, 0, 0, 0)
    assert index(logs[:4], tmp_path / "some.db").jobs == 4
    assert merge(tmp_path / "all.db", tmp_path / "some.db") == Tally(10, 6, 0, 0, 0)
    with pytest.raises(iotide.Error, match="nowhere: cannot open"):
        index(tmp_path / "nowhere", tmp_path / "all.db")


@pytest.mark.heavy
def test_dask_gives_what_one_machine_does_and_resumes(tmp_path):
    import dask
    from distributed import Client, LocalCluster

    folder, database = tmp_path / "logs", tmp_path / "dask.db"
    logs = make_logs(folder, 300)
    logs[7].write_bytes(b"broken")

    def interrupt(so_far):
        if so_far.added >= 80:
            raise InterruptedError

    with (
        dask.config.set({"temporary-directory": str(tmp_path)}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        with pytest.raises(InterruptedError):
            index(folder, database, client=client, batch_size=20, progress=interrupt)
        resumed = index(folder, database, client=client, batch_size=20)
        assert resumed.jobs == 299 and 200 <= resumed.added <= 219
        assert index(folder, database, client=client) == Tally(299, 0, 0, 0, 0)
        logs[0].unlink()
        assert index(folder, database, client=client, prune=True).jobs == 298
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(executed.values()) >= 15
    fleet("index", tmp_path / "local.db", folder)
    assert contents(database) == contents(tmp_path / "local.db")
