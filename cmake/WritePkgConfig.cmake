# Writes pkgconfig/iotide.pc and iotide-static.pc beside ARCHIVE. The --wrap flags come from the
# archive's own symbols, so they cannot fall out of step with it.
execute_process(COMMAND ${NM} --defined-only ${ARCHIVE} OUTPUT_VARIABLE symbols)
string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE "^__wrap_" "")

# --wrap also redirects libc.a's calls to its own inner names, which would count bytes twice.
set(inner ${names})
list(FILTER inner INCLUDE REGEX "^_")
list(FILTER inner EXCLUDE REGEX "_chk$|_2$|^__isoc|^_[eE]xit$|^_longjmp$|^__[fl]?xstat")
list(REMOVE_ITEM names ${inner})

# -u brings each real function in, since the wrappers refer to them weakly. libc.a warns of some,
# and nothing links against those any more.
list(REMOVE_ITEM names llseek)
set(flags "")
foreach(name ${names})
  string(APPEND flags ",--wrap=${name},-u,${name}")
endforeach()

get_filename_component(folder ${ARCHIVE} DIRECTORY)
set(head "libdir=\${pcfiledir}/..\n\nVersion: ${VERSION}\n")
file(WRITE ${folder}/pkgconfig/iotide.pc
     "${head}Name: iotide\nDescription: Records a dynamically linked program's I/O\n"
     "Libs: -L\${libdir} -Wl,--push-state,--no-as-needed,-liotide,--pop-state\n")
file(WRITE ${folder}/pkgconfig/iotide-static.pc
     "${head}Name: iotide-static\nDescription: Records a statically linked program's I/O\n"
     "Libs: -Wl,--whole-archive,\${libdir}/libiotide.a,--no-whole-archive -Wl${flags} -pthread\n")
