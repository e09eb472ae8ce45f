"""A program that was written against a release keeps working."""

import re

import pytest
from promised import surface
from promised.build import HERE, ROOT, releases
from promised.compiled import FOLDERS
from support import LIBRARY, execute, iotide, iotide_json

ADD = ".venv/bin/python tests/compatibility/freeze.py"
# These write other tools' formats, or the data inside a page.
NOT_OUR_JSON = re.compile("cali|perfetto|extrap|html")


@pytest.fixture(scope="module")
def offered():
    if "left out" in iotide("--version").stdout:
        pytest.skip("this build lacks features")
    return surface.offered()


def test_the_names_are_those_that_are_listed(offered):
    """One test, so that parallel runs survey the build once."""
    promised, unreleased = surface.promised(), surface.read(surface.UNRELEASED)
    assert promised, "no release is stored"
    faults = {
        "released, and gone or changed; put them back": surface.lost(promised, offered),
        f"new; if they are meant to stay for good, run {ADD}": offered - promised - unreleased,
        f"listed as unreleased, but gone; run {ADD}": unreleased - offered,
    }
    lines = ["\n    ".join([f"These are {what}", *sorted(it)]) for what, it in faults.items() if it]
    if lines:
        pytest.fail("\n".join(lines), pytrace=False)


def test_every_json_key_in_the_source_is_listed():
    """The list has only the keys that some run in promised/outputs.py brings out."""
    lines = surface.promised() | surface.read(surface.UNRELEASED)
    listed = {key for it in lines if it.startswith("json ") for key in re.findall(r"\.(\w+)", it)}
    written = {
        key
        for path in (ROOT / "src").rglob("*.c")
        if not NOT_OUR_JSON.search(str(path.relative_to(ROOT)))
        for key in re.findall(r'\w+\(\s*&?json,\s*"(\w+)"', path.read_text())
    }
    assert len(written) > 200
    commands = re.findall(r"^flag iotide (.*) --json$", "\n".join(lines), re.MULTILINE)
    unseen = sorted(written - listed)
    unseen += [it for it in commands if not any(line.startswith(f"json {it} ") for line in lines)]
    assert not unseen, f"make promised/outputs.py bring out {unseen}, then run {ADD}"


@pytest.mark.parametrize("source", sorted((HERE / "programs").iterdir()), ids=lambda it: it.name)
def test_programs_of_earlier_releases_build_and_run(tmp_path, source):
    libraries = (f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}")
    libraries += ("-liotide-caliper", "-liotide", "-liotide-log")
    execute("g++", "-std=c++11", *FOLDERS, source, "-o", tmp_path / "program", *libraries)
    iotide("run", "-o", "run.iotide", "./program", releases()[0] / "marked.iotide", cwd=tmp_path)
    found = iotide_json("regions", tmp_path / "run.iotide")
    assert {"main/solve/steps/write", "main/caliper/scope"} <= {
        region["path"] for region in found["regions"]
    }
    assert (found["metadata"]["cells"], found["metadata"]["solver"]) == (64, "direct")
