"""The `iotide` that a wheel puts on PATH. It becomes the real command."""

import os
import signal
import sys

from iotide._native import installed


def _first_environment() -> dict[bytes, bytes]:
    """Python adds LC_CTYPE to its own, which must not reach a recorded program."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except OSError:
        return dict(os.environb)
    return {name: value for name, equals, value in entries if name and equals}


def main() -> None:
    # Python ignores these two, and exec would pass that on.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execve(installed("bin/iotide"), ["iotide", *sys.argv[1:]], _first_environment())


if __name__ == "__main__":
    main()
