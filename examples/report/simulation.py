"""A stand-in for a simulation, with some common faults in its I/O. Its report is in the README.

iotide run --report report.html -- mpiexec -n 8 python simulation.py [STEPS]
"""

import os
import sys
import time

import iotide

RANK = int(os.environ.get("PMI_RANK", os.environ.get("OMPI_COMM_WORLD_RANK", "0")))
STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 12
STEP_S = 1.0
MIB = 1 << 20


@iotide.phase
def read_mesh():
    name = f"mesh-{RANK}.bin"
    with open(name, "wb") as mesh:
        mesh.write(bytes(STEPS * MIB))
    with open(name, "rb", buffering=0) as mesh:
        while mesh.read(128):
            pass


@iotide.region
def solve(until):
    time.sleep(max(until - time.time(), 0))


@iotide.region
def checkpoint():
    block = bytes(MIB)
    with open(f"state-{RANK}.bin", "wb", buffering=0) as state:
        for _ in range(24 if RANK == 0 else 12):
            state.write(block)
            os.fsync(state.fileno())


read_mesh()
for _ in range(STEPS):
    # The clock stands for the messages that keep real ranks in step.
    solve(until=(time.time() // STEP_S + 1) * STEP_S)
    checkpoint()
