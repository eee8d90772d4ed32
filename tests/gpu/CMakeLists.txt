# These need only a GPU, and not cmocka, so that a build can be taken to a machine that has one.
foreach(program check_kernels time_kernels)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE transport kernels)
endforeach()
add_test(NAME check_kernels COMMAND check_kernels)
set_tests_properties(check_kernels PROPERTIES SKIP_RETURN_CODE 77)

add_library(socket_meddler MODULE ../beds/socket_meddler.c)
target_link_libraries(socket_meddler PRIVATE conventions)
