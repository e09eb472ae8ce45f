"""Public logs, against what Darshan's own parsers printed for them."""

import gzip
import re

import pytest
from darshan_text import contents, data_lines, dump
from support import iotide, iotide_json


def has_old_posix(log, text):
    return re.search(r"^# POSIX module: .* ver=[123]$", text, re.MULTILINE)


def has_old_big_endian_posix(log, text):
    return has_old_posix(log, text) and log.read_bytes()[8] == 0


# Where those parsers print what the file does not hold: (in which logs, in which lines).
# test_darshan_reader.py checks the true values.
DEFECTS = [
    (has_old_posix, r"\tPOSIX_F_VARIANCE_RANK_(TIME|BYTES)\t0\.000000\t"),
    (has_old_big_endian_posix, r"POSIX_(F_META_TIME|F_MAX_(READ|WRITE)_TIME)\b"),
    (has_old_big_endian_posix, r"^total_POSIX_MAX_(READ|WRITE)_TIME_SIZE:"),
    (lambda log, text: True, r"^total_DAOS_NB_OPS: 0$|^# shared: "),
]


@pytest.fixture
def logs(corpus):
    found = sorted((corpus / "darshan").rglob("*.darshan"))
    assert found
    return found


def expected_text(log, tool):
    path = log.with_suffix(f".{tool}.txt.gz")
    return gzip.decompress(path.read_bytes()).decode() if path.exists() else None


def test_counters_match_darshan_parser(logs):
    for log in logs:
        text = expected_text(log, "parser")
        excused = [pattern for applies, pattern in DEFECTS if applies(log, text)]
        for ours, theirs in zip(dump(log, "--all"), data_lines(text), strict=True):
            if ours == theirs:
                continue
            assert any(re.search(pattern, theirs) for pattern in excused), (log, ours, theirs)
            differing = [a for a, b in zip(ours.split(), theirs.split(), strict=True) if a != b]
            assert len(differing) == 1 and -1 <= float(differing[0]) < 1e20, (log, ours)
            if theirs.startswith("# shared: "):
                assert ours.split()[:-1] == theirs.split()[:-1]


def test_traces_match_darshan_dxt_parser(logs):
    traced = [log for log in logs if expected_text(log, "dxt")]
    assert traced
    for log in traced:
        assert dump(log, "--trace") == data_lines(expected_text(log, "dxt")), log


def test_a_round_trip_through_iotide_keeps_everything(logs, tmp_path):
    middle, back = tmp_path / "middle.iotide", tmp_path / "back.darshan"
    for log in logs:
        iotide("convert", log, "-o", middle, "--force")
        iotide("convert", middle, "-o", back, "--force")
        for flags in (["--all", "--routers"], ["--trace"]):
            whole = iotide("dump", log, *flags).stdout
            assert iotide("dump", middle, *flags).stdout == whole, log
            assert contents(back, *flags) == contents(log, *flags), log


def test_summary_has_the_parsers_byte_totals(logs):
    for log in logs:
        layers, text = iotide_json("summary", log)["layers"], expected_text(log, "parser")
        for module, direction, total in re.findall(r"\ntotal_(\w+)_BYTES_(\w+): (\d+)", text):
            name = module.replace("MPIIO", "MPI-IO")
            assert layers[name][f"bytes_{direction.lower()}"] == int(total), log
        assert iotide_json("summary", log)["job"]["complete"] or re.search(
            r"\*WARNING\*|ver=1\n", text + (expected_text(log, "dxt") or "")
        )
