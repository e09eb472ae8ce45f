"""Programs that are built against an installed iotide, through pkg-config and through CMake."""

import shlex

from installing import SIZE, bare, check_leaves_a_log, libraries_of
from support import execute

WRITER = f"""
#include <stdio.h>
static int write_data(void)
{{
    static char block[{SIZE}];
    FILE *file = fopen("data", "w");
    return !file || !fwrite(block, sizeof block, 1, file) || fclose(file);
}}
"""
PLAIN = WRITER + "int main(void) { return write_data(); }"
SOURCES = {
    "record": PLAIN,
    "static": PLAIN,
    "iotide": "#include <iotide.h>"
    + WRITER
    + """int main(void)
    {
        iotide_region_begin("saving");
        int failed = write_data();
        iotide_region_end("saving");
        return failed;
    }""",
    "caliper": "#include <adiak.h>\n#include <caliper/cali.h>"
    + WRITER
    + """int main(void)
    {
        CALI_MARK_BEGIN("saving");
        int failed = write_data();
        CALI_MARK_END("saving");
        return failed;
    }""",
    "log": """#include <iotide/log.h>
    #include <stdio.h>
    int main(void)
    {
        const char *const paths[] = {"regions.iotide"};
        struct iotide_log *log = iotide_log_load(paths, 1, NULL, NULL);
        return !log || puts(iotide_log_format(log)) < 0;
    }""",
}
PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(consumer C)
find_package(iotide 0.1 REQUIRED COMPONENTS iotide record static log)
find_package(caliper REQUIRED)
find_package(adiak REQUIRED)
foreach(name iotide record static log)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE iotide::${name})
endforeach()
target_link_options(static PRIVATE -static)
add_executable(annotated caliper.c)
set_target_properties(annotated PROPERTIES OUTPUT_NAME caliper)
target_link_libraries(annotated PRIVATE caliper adiak::adiak)
add_custom_target(version ALL iotide::command --version)
"""


def write_sources(folder):
    for name, text in SOURCES.items():
        (folder / f"{name}.c").write_text(text + "\n")


def build_with_pkg_config(prefix, folder):
    write_sources(folder)
    libraries = libraries_of(prefix)
    for name in SOURCES:
        package = name if name == "iotide" else f"iotide-{name}"
        search = bare(PKG_CONFIG_PATH=libraries / "pkgconfig")
        flags = shlex.split(execute("pkg-config", "--cflags", "--libs", package, env=search).stdout)
        mode = "-static" if name == "static" else f"-Wl,-rpath,{libraries}"
        execute("cc", "-Werror", f"{name}.c", "-o", name, mode, *flags, cwd=folder)


def build_with_cmake(prefix, folder):
    write_sources(folder)
    (folder / "CMakeLists.txt").write_text(PROJECT)
    libraries = libraries_of(prefix)
    # Debian's CMake does not look in lib64.
    search = libraries / "cmake" if libraries.name == "lib64" else prefix
    stand_ins = [f"-D{name}_DIR={libraries}/iotide-caliper" for name in ("caliper", "adiak")]
    execute("cmake", ".", f"-DCMAKE_PREFIX_PATH={search}", *stand_ins, cwd=folder)
    assert "built in: zlib" in execute("cmake", "--build", folder).stdout


def check_programs(prefix, folder):
    command, options = prefix / "bin/iotide", {"cwd": folder, "env": bare()}
    check_leaves_a_log(command, folder, "./record")
    check_leaves_a_log(command, folder, "./static", PATH=prefix / "bin")

    execute(command, "run", "-o", "regions.iotide", "./iotide", **options)
    assert "saving" in execute(command, "regions", "regions.iotide", **options).stdout
    assert execute("./log", **options).stdout == "iotide\n"

    report = execute("./caliper", cwd=folder, env=bare(CALI_CONFIG="runtime-report"))
    assert "saving" in report.stderr
