# The summary that ends a configuration and a build.

# `found` is the name of a variable.
function(fabricmap_feature name found purpose)
  if(${found})
    set_property(GLOBAL APPEND_STRING PROPERTY FABRICMAP_FEATURES "\n     found    ${name}: ${purpose}")
  else()
    set_property(GLOBAL APPEND_STRING PROPERTY FABRICMAP_FEATURES "\n     missing  ${name}: ${purpose}")
  endif()
endfunction()

function(fabricmap_print_features)
  get_property(features GLOBAL PROPERTY FABRICMAP_FEATURES)
  message(STATUS "Features:${features}")
  file(WRITE ${PROJECT_BINARY_DIR}/features.txt "Features:${features}\n")
  add_custom_target(features ALL COMMAND ${CMAKE_COMMAND} -E cat ${PROJECT_BINARY_DIR}/features.txt)
  foreach(program fabricmap fabricmap-report)
    if(TARGET ${program})
      add_dependencies(features ${program})
    endif()
  endforeach()
endfunction()
