# Script: writes OUTPUT, a C file in which SYMBOL is a string that holds FILES. JavaScript modules lose their
# imports, as they share one scope once they are joined.
set(bytes "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(HEX "${text}" hex)
  string(APPEND bytes "${hex}")
endforeach()
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {${bytes}0};\n")
