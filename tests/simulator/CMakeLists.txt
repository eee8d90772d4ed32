fabricmap_library(simulator generate.c)
target_include_directories(simulator PUBLIC ..)
target_link_libraries(simulator PUBLIC diagnose)

add_executable(generate generate.c)
target_link_libraries(generate PRIVATE simulator)
