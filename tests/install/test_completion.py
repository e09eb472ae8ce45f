"""The installed completion scripts, by pressing Tab in real shells."""

import os
import pty
import re
import select
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from helps import commands, flags_of
from installing import bare
from scenarios import need
from support import execute, iotide

LOADER = Path("/usr/share/bash-completion/bash_completion")
# What is typed, and the line after one Tab.
LINES = {
    "iotide summ": "iotide summary",
    "iotide fleet clu": "iotide fleet cluster",
    "iotide help fleet clu": "iotide help fleet cluster",
    "iotide fleet top --file-s": "iotide fleet top --file-system",
    "iotide fleet top --db c.db prog": "iotide fleet top --db c.db programs",
    "iotide summary jo": "iotide summary job.iotide",
    "iotide summary two": r"iotide summary two\ words.iotide",
    "iotide report job.iotide --output=jo": "iotide report job.iotide --output=job.iotide",
    "iotide run --log-dir lo": "iotide run --log-dir logs/",
    "iotide predict -w cus": "iotide predict -w cusum",
    "iotide predict --window-adaptation=cus": "iotide predict --window-adaptation=cusum",
    "iotide files --top jo": "iotide files --top jo",
    "iotide run --meta a=b:c --qui": "iotide run --meta a=b:c --quiet",
    "iotide run --meta a=b -- sha512s": "iotide run --meta a=b -- sha512sum",
    "iotide run -q cat jo": "iotide run -q cat job.iotide",
    "iotide run cat --mpi-reg": "iotide run cat --mpi-reg",
}


@pytest.fixture
def options(prefix, tmp_path):
    for name in "job.iotide", "two words.iotide", "long.txt":
        (tmp_path / name).touch()
    (tmp_path / "logs").mkdir()
    (tmp_path / "home").mkdir()
    path = f"{prefix}/bin:/usr/bin:/bin"
    return {"cwd": tmp_path, "env": bare(PATH=path, HOME=tmp_path / "home", TERM="dumb")}


@contextmanager
def terminal(shell, setup, options):
    """Gives a function that types a line and a Tab. `setup` makes ^T print the line as <<LINE>>."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", *shell], stdin=theirs, stdout=theirs, stderr=theirs, **options
    )
    os.close(theirs)

    def exchange(keys, pattern):
        os.write(ours, keys.encode())
        screen = ""
        while not (found := re.search(pattern, screen, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 4096).decode()
        return found

    try:
        (options["cwd"] / "home/setup").write_text(f"{setup}\nPS1='ready> '\n")
        exchange(". ~/setup\n", "ready> ")
        yield lambda line: exchange(f"\x15{line}\t\x14", "<<(.*?)>>.*ready> ")[1].rstrip()
    finally:
        process.kill()
        process.wait()
        os.close(ours)


@pytest.mark.parametrize("with_loader", [False, True])
def test_bash(prefix, options, with_loader):
    if with_loader and not LOADER.exists():
        pytest.skip("bash-completion is not installed")
    script = prefix / "share/bash-completion/completions/iotide"
    setup = f"XDG_DATA_DIRS={prefix}/share:/usr/share; . {LOADER}" if with_loader else f". {script}"
    setup += """\nbind -x '"\\C-t": echo "<<$READLINE_LINE>>"'"""
    with terminal(["bash", "--norc", "-i"], setup, options) as complete:
        assert {line: complete(line) for line in LINES} == LINES


def test_zsh(prefix, options):
    setup = f"""fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D
                show() {{ zle -I; print -r -- "<<$BUFFER>>" }}
                zle -N show; bindkey -e; bindkey '^T' show"""
    with terminal([need("zsh"), "-f", "-i"], setup, options) as complete:
        assert {line: complete(line) for line in LINES} == LINES


def test_fish(prefix, options):
    script = prefix / "share/fish/vendor_completions.d/iotide.fish"
    each = f"source {script}; for line in $argv; complete -C $line --escape; echo END; end"
    result = execute(need("fish"), "--no-config", "-c", each, *LINES, **options)
    assert result.stderr == ""
    for (typed, line), answer in zip(LINES.items(), result.stdout.split("END\n"), strict=False):
        offered = [row.split("\t")[0] for row in answer.splitlines()]
        start = typed.rindex(" ") + 1
        assert offered == ([] if line == typed else [line[start:]]), typed
    assert result.stdout.count("END\n") == len(LINES)


def test_every_flag_is_offered():
    def offered(*words):
        kind, *rows = iotide("help", "--complete", *words).stdout.splitlines()
        assert kind == "words"
        return {row.split("\t")[0] for row in rows}

    for command in commands():
        flags = flags_of(command)
        beginnings = {flag[:2] for flag in flags}
        assert set().union(*(offered(*command, start) for start in beginnings)) == flags


@pytest.mark.parametrize(
    "words",
    [[], ["none", ""], ["run", "--none", ""], ["run", "--quiet=", "-="], ["fleet", "x", ""]],
)
def test_a_wrong_line_draws_no_complaint(words):
    result = iotide("help", "--complete", *words)
    assert result.stdout.split()[0] in ("words", "files")
    assert result.stderr == ""
