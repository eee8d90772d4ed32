# What all of the project's C targets share.
add_library(conventions INTERFACE)
target_include_directories(conventions INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_definitions(conventions INTERFACE _GNU_SOURCE FABRICMAP_VERSION="${PROJECT_VERSION}")
set(warnings -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers)
if(FABRICMAP_WERROR)
  list(APPEND warnings -Werror)
endif()
target_compile_options(conventions INTERFACE "$<$<COMPILE_LANGUAGE:C>:${warnings}>")
if(FABRICMAP_SANITIZE)
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(conventions INTERFACE "$<$<COMPILE_LANGUAGE:C>:${sanitize}>")
  target_link_options(conventions INTERFACE ${sanitize})
endif()
if(FABRICMAP_FUZZ)
  target_compile_options(conventions INTERFACE -fsanitize=fuzzer-no-link)
endif()

# A folder's C files are one library, less those named after the library's name.
function(fabricmap_library name)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  list(REMOVE_ITEM sources "" ${ARGN})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC conventions)
endfunction()

# Builds the files, joined, into `target` as the C string `symbol`.
function(fabricmap_embed target symbol)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/share/cmake/Embed.cmake)
  add_custom_command(OUTPUT ${source} DEPENDS ${ARGN} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DSYMBOL=${symbol} -DOUTPUT=${source} -P ${script})
  target_sources(${target} PRIVATE ${source})
endfunction()
