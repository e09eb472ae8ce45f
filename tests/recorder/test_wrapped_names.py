"""What the library exports and needs, against libc."""

import re

from libc_names import exported, unwrapped
from support import LIBRARY, execute


def symbols(path):
    return execute("nm", "-D", "--defined-only", path).stdout


def libc():
    return re.search(r"=> (\S*/libc\.so\S*)", execute("ldd", LIBRARY).stdout)[1]


def test_every_alias_in_libc_is_wrapped():
    assert unwrapped(symbols(libc()), symbols(LIBRARY)) == set()


def test_no_other_librarys_name_is_exported():
    foreign = exported(symbols(LIBRARY)) - exported(symbols(libc()))
    assert {name for name in foreign if not name.startswith(("__isoc23_", "iotide_"))} <= {
        "__asan_default_options",
        "__gmon_start__",
    }


def test_libc_is_all_that_it_needs():
    assert re.findall(r"NEEDED.*\[(.*)]", execute("readelf", "-d", LIBRARY).stdout) == ["libc.so.6"]
