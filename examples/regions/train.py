"""Is this training loop starved of data? Run it under `iotide run`, then ask `iotide regions`."""

import time
from pathlib import Path

import iotide

SHARDS = [Path(f"shard-{number}.bin") for number in range(8)]


@iotide.phase
def prepare():
    for shard in SHARDS:
        shard.write_bytes(bytes(1 << 20))


def load():
    for shard in SHARDS:
        data = shard.read_bytes()
        time.sleep(0.006)  # stands for decoding
        yield data


@iotide.region
def learn(batch):
    time.sleep(0.002)


prepare()
iotide.metadata(shards=len(SHARDS), learning_rate=3e-4)
loader = iotide.batches(load(), "train")
for batch in loader:
    learn(batch)
print(f"{loader.count} batches; waited {loader.waiting_share:.0%} of the time")
