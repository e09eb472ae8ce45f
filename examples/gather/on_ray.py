"""Each actor of a local Ray scans a Parquet file:  python on_ray.py"""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import parquet_files

import iotide


@contextlib.contextmanager
def local_ray() -> Iterator[None]:
    """On loopback, with no dashboard and no usage reports. Call it before Ray is imported."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the clouds' metadata services, even with reports off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.update(
            HOME=home, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"
        )
        import ray

        with ray.init(
            "local",
            num_cpus=1,
            include_dashboard=False,
            object_store_memory=80 << 20,
            _temp_dir=home,
        ):
            yield


class Scanner:
    def scan(self, path: Path) -> int:
        return parquet_files.scan(path)


def main(folder: Path) -> None:
    import ray

    paths = parquet_files.write(folder, 2)
    actors = [ray.remote(Scanner).remote() for _ in paths]
    with iotide.configure_io_summary(actors, include=folder, timeline=True):
        ray.get([actor.scan.remote(path) for actor, path in zip(actors, paths, strict=True)])
        parquet_files.show(iotide.gather_io_summary(actors))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, local_ray():
        main(Path(name))
