# Run as a script: writes to OUTPUT a C array called NAME that holds the FILES, joined, and a NUL.
set(bytes "")
foreach(file ${FILES})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," hex "${hex}")
  string(APPEND bytes "${hex}\n")
endforeach()
file(WRITE ${OUTPUT} "const unsigned char ${NAME}[] = {\n${bytes}0};\n")
