"""What the checks of gathering share."""

import json

import iotide


def read(path, size):
    with open(path, "rb", buffering=0) as file:
        return len(file.read(size))


def bytes_read(engine, **options):
    summaries = iotide.gather_io_summary(engine, **options)
    return {rank: summary.bytes_read for rank, summary in summaries.items()}


def data_in(folder):
    (folder / "data").write_bytes(bytes(1000))
    return folder / "data"


def runs_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def bytes_in(record):
    return {rank: summary["bytes_read"] for rank, summary in record["io_summaries"].items()}
