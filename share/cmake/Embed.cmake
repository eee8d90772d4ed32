# Script: writes OUTPUT, a C file in which SYMBOL is a string that holds FILES.
set(bytes "")
foreach(file IN LISTS FILES)
  file(READ ${file} hex HEX)
  string(APPEND bytes "${hex}")
endforeach()
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {${bytes}0};\n")
