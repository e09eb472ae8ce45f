"""Where things are, and running the build's programs apart from the user's settings."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent.parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ.get("IOTIDE_TEST_BUILD", ROOT / "build")).resolve()
IOTIDE = BUILD / "bin" / "iotide"
RELEASES = HERE / "releases"

sys.path.insert(0, str(BUILD / "python"))


def environment() -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": os.devnull,
        "PYTHONPATH": str(BUILD / "python"),
        "IOTIDE_CONFIG": os.devnull,
    }


def run(
    *command: object,
    check: bool = True,
    variables: Mapping[str, str] | None = None,
    **options: Any,
) -> subprocess.CompletedProcess[str]:
    options.setdefault("input", "")
    words = [str(word) for word in command]
    result = subprocess.run(
        words,
        env={**environment(), **(variables or {})},
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
    if check and result.returncode:
        raise RuntimeError(f"{' '.join(words)[-300:]}: status {result.returncode}\n{result.stderr}")
    return result


def output(*arguments: object) -> str:
    return run(IOTIDE, *arguments).stdout


def answer(*arguments: object) -> Any:
    return json.loads(output(*arguments, "--json"))


def version() -> str:
    return output("--version").split()[1]


def releases() -> list[Path]:
    """Their folders, oldest first."""
    return sorted(
        RELEASES.glob("[0-9]*"), key=lambda path: [int(n) for n in re.findall(r"\d+", path.name)]
    )


def logs_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.iotide"), *folder.glob("*.parts")])


def source(pattern: str) -> str:
    """The text of the files under src/ whose names match."""
    return "".join(path.read_text() for path in sorted((ROOT / "src").rglob(pattern)))
