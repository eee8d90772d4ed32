fabricmap_library(diagnose)
target_link_libraries(diagnose PUBLIC run topology)
