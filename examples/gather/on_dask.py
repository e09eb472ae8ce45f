"""Each worker of a local Dask cluster scans a Parquet file:  python on_dask.py"""

import tempfile
from pathlib import Path
from typing import Any

import parquet_files
from distributed import Client, LocalCluster

import iotide


def local_cluster(**options: Any) -> LocalCluster:
    """On loopback, with no dashboard."""
    return LocalCluster(
        host="127.0.0.1",
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    )


def main(client: Client, folder: Path) -> None:
    paths = parquet_files.write(folder, 2)
    with iotide.configure_io_summary(client, include=folder, timeline=True):
        scans = [client.submit(parquet_files.scan, it, workers=[n]) for n, it in enumerate(paths)]
        client.gather(scans)
        parquet_files.show(iotide.gather_io_summary(client))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as name,
        local_cluster(n_workers=2) as cluster,
        Client(cluster) as client,
    ):
        main(client, Path(name))
