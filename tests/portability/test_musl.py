"""A musl program is not recorded. With the library in it, it must still run, and be told why."""

import errno

import pytest
from scenarios import environment, variant
from support import LIBRARY, ROOT, execute


@pytest.mark.parametrize("preloads", ["", LIBRARY])
def test_the_interface_refuses_and_the_program_goes_on(tmp_path, spool, preloads):
    linking = (LIBRARY, f"-Wl,-rpath,{LIBRARY.parent},--allow-shlib-undefined")
    program = variant(tmp_path, "refused", f"-I{ROOT}/include", *linking, compiler="musl-gcc")
    result = execute(program, cwd=tmp_path, env=environment(LD_PRELOAD=preloads))
    refusal = f"{-errno.ENOTSUP} cannot count this process's I/O: it uses musl, not glibc"
    assert result.stdout.splitlines() == [refusal, refusal]
    assert (tmp_path / "out").read_text() == "data"
    assert list(spool.iterdir()) == []
