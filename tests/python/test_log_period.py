"""iotide.period, on logs and on arrays."""

import json

import numpy
import pandas
import polars
import pyarrow
import pytest
from support import execute, iotide_json, python

import iotide

TIMES = [12.5 * burst + 0.01 * call * call for burst in range(20) for call in range(5)]
SIZES = [1 << 20] * len(TIMES)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "io.csv"
    path.write_text("time,bytes\n" + "".join(f"{time},{1 << 20}\n" for time in TIMES))
    return path


def test_a_log_or_a_path_gives_the_commands_answer(table):
    found = iotide.period(table)
    assert found == iotide.period(iotide.open(table)) == iotide_json("period", table)
    assert found.period_s == pytest.approx(12.5, rel=0.01)
    assert "12.5" in str(found)


def test_keywords_are_the_commands_flags(table):
    flags = "-o z-score -f 10 -c --te 200 --filter-type bandpass --filter-cutoff 0.01 1"
    band = {"filter_type": "bandpass", "filter_cutoff": (0.01, 1)}
    found = iotide.period(table, outlier="z-score", freq=10, autocorrelation=True, te=200, **band)
    assert found == iotide_json("period", table, *flags.split())


@pytest.mark.parametrize(
    "column", [list, iter, numpy.array, pandas.Series, polars.Series, pyarrow.array]
)
def test_arrays_of_every_kind(column):
    found = iotide.period(column(TIMES), column(SIZES))
    assert found.period_s == pytest.approx(12.5, rel=0.01)
    assert found.window["bytes"] == sum(SIZES)


def test_intervals_samples_and_units():
    starts = numpy.arange(0, 40_000, 1000)[::2]
    found = iotide.period(starts, [3] * 20, ends=starts + 500, time_unit="ms", size_unit="KiB")
    assert (found.period_s, found.burst_s) == pytest.approx((2, 0.5), rel=0.05)
    assert found.window["bytes"] == 60 * 1024
    seconds = numpy.arange(700)
    found = iotide.period(1.8e9 + seconds, (seconds % 35 < 3) * 4096, mode="read")
    assert (found.direction, found.period_s) == ("read", pytest.approx(35, rel=0.01))


@pytest.mark.parametrize(
    ("arguments", "options", "complaint"),
    [
        (([1, 2], [1]), {}, "differ in length"),
        (([], []), {}, "holds no I/O"),
        (([1, 2], [1, -1]), {}, "arrays: line 2"),
        (([5], [1]), {"ends": [4]}, "arrays: line 1"),
        ((numpy.zeros((2, 2)), [1, 2]), {}, "no column of numbers"),
        ((numpy.array(["2026-01-01"], "datetime64[s]"), [1]), {}, "no column of numbers"),
        ((TIMES, SIZES), {"tol": 7}, "--tol takes a share"),
    ],
)
def test_bad_arrays_are_refused(arguments, options, complaint):
    with pytest.raises(iotide.Error, match=complaint):
        iotide.period(*arguments, **options)


def test_a_missing_number_is_left_out_with_a_warning():
    with pytest.warns(iotide.IncompleteWarning):
        found = iotide.period([*TIMES, 7], [*SIZES, float("nan")])
    assert found.window["bytes"] == sum(SIZES)


def test_a_locale_with_a_decimal_comma_changes_nothing(table, tmp_path):
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    symbols = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{symbols}END CHARMAP\n")
    execute("localedef", "-c", "-f./map", "-i./source", "./comma", cwd=tmp_path, status=None)
    code = f"""
import iotide, json, locale
locale.setlocale(locale.LC_NUMERIC, "comma")
print(json.dumps(iotide.period({str(table)!r}, ts=0.5)))
assert locale.str(1.5) == "1,5"
"""
    printed = python("-c", code, env={"LOCPATH": str(tmp_path)}).stdout
    assert json.loads(printed) == iotide_json("period", table, "--ts=0.5")
