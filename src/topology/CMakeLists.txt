fabricmap_library(topology)
target_link_libraries(topology PUBLIC base)
