# Writes pkgconfig/iotide.pc, iotide-record.pc and iotide-static.pc beside ARCHIVE. The --wrap flags
# come from the archive's own symbols, so they cannot fall out of step with it.
execute_process(COMMAND ${NM} --defined-only ${ARCHIVE} OUTPUT_VARIABLE symbols)
string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE "^__wrap_" "")
list(REMOVE_DUPLICATES names)

# --wrap also redirects libc.a's calls to its own inner names, which would count bytes twice.
set(inner ${names})
list(FILTER inner INCLUDE REGEX "^_")
list(FILTER inner EXCLUDE REGEX "_chk$|_2$|^__isoc|^_[eE]xit$|^_longjmp$|^__[fl]?xstat")
list(REMOVE_ITEM names ${inner})

# -u brings each real function in, since the wrappers refer to them weakly. So only names that this
# libc has, and has not retired, can be wrapped. libc.a warns of llseek.
list(REMOVE_ITEM names llseek)
execute_process(COMMAND ${CC} -print-file-name=libc.so.6 OUTPUT_VARIABLE libc
                OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${NM} --dynamic --defined-only ${libc} OUTPUT_VARIABLE offered)
set(flags "")
foreach(name ${names})
  if(offered MATCHES " ${name}(@@|\n)")
    string(APPEND flags " -Wl,--wrap=${name},-u,${name}") # a word each: pkgconf cuts long ones short
  endif()
endforeach()

# Likewise for what the recorder itself refers to weakly, such as on_exit.
execute_process(COMMAND ${NM} --undefined-only ${ARCHIVE} OUTPUT_VARIABLE symbols)
string(REGEX MATCHALL " w [A-Za-z0-9_]+" weak "${symbols}")
list(TRANSFORM weak REPLACE "^ w " "")
list(REMOVE_DUPLICATES weak)
foreach(name ${weak})
  if(offered MATCHES " ${name}(@@|\n)")
    string(APPEND flags " -Wl,-u,${name}")
  endif()
endforeach()

get_filename_component(folder ${ARCHIVE} DIRECTORY)
set(head "libdir=\${pcfiledir}/..\n\nVersion: ${VERSION}\nCflags: -I\${libdir}/../include\n")
file(WRITE ${folder}/pkgconfig/iotide.pc
     "${head}Name: iotide\nDescription: Monitors and regions; dormant until used\n"
     "Libs: -L\${libdir} -liotide\n")
file(WRITE ${folder}/pkgconfig/iotide-record.pc
     "${head}Name: iotide-record\nDescription: Records a dynamically linked program's I/O\n"
     "Libs: -L\${libdir} -Wl,--push-state,--no-as-needed,-liotide,-liotide-record,--pop-state\n")
file(WRITE ${folder}/pkgconfig/iotide-static.pc
     "${head}Name: iotide-static\nDescription: Records a statically linked program's I/O\n"
     "Libs: -Wl,--whole-archive,\${libdir}/libiotide.a,--no-whole-archive${flags} -pthread\n")
