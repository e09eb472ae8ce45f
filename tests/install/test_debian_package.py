"""The .deb that CPack makes. It is unpacked, so the machine's own packages stay as they are."""

import re
from pathlib import Path

import pytest
from consumers import build_with_cmake, check_programs
from installing import JOB, bare, check_leaves_a_log, check_main_job, libraries_of
from scenarios import need
from support import BUILD, execute

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    need("dpkg-shlibdeps")
    folder = tmp_path_factory.mktemp("deb")
    execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder, umask=0o077)
    (found,) = folder.glob("iotide_*.deb")
    return found


@pytest.fixture(scope="module")
def usr(package):
    execute("dpkg-deb", "--extract", package, package.parent / "root")
    return package.parent / "root/usr"


def test_it_records_and_links(usr, tmp_path):
    command = usr / "bin/iotide"
    check_main_job(command, tmp_path)
    check_leaves_a_log(command, tmp_path, *JOB, LD_PRELOAD=libraries_of(usr) / "libiotide.so")
    build_with_cmake(usr, tmp_path)
    check_programs(usr, tmp_path)


def test_its_files_are_where_debian_has_them(package, usr):
    for name in (
        "man/man1/iotide-run.1.gz",
        "zsh/vendor-completions/_iotide",
        "doc/iotide/copyright",
    ):
        assert (usr / "share" / name).is_file()
    listing = execute("dpkg-deb", "--contents", package).stdout.splitlines()
    assert {tuple(line.split()[:2]) for line in listing} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")
    }


def test_it_names_the_package_of_every_library_that_it_uses(package, usr):
    def field(name):
        text = execute("dpkg-deb", "--field", package, name).stdout
        return {item.split()[0] for item in text.split(",")}

    def owners(sonames):
        found = execute("dpkg-query", "--search", *(f"*-linux-gnu/{name}" for name in sonames))
        rows = [line.split(": ") for line in found.stdout.splitlines()]
        return {name.split(":")[0] for name, path in rows if Path(path).parent.parent.name == "lib"}

    command = usr / "bin/iotide"
    linked = set(re.findall(r"NEEDED.*\[(.*)]", execute("readelf", "-d", command).stdout))
    named = set(re.findall(r"\0(lib\w+\.so\.\d+)(?=\0)", command.read_text("latin-1")))
    assert field("Depends") == owners(linked)
    assert field("Recommends") == owners(named - linked)
    assert "left out" not in execute(command, "--version", env=bare()).stdout
