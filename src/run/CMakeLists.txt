fabricmap_library(run)
target_link_libraries(run PUBLIC base PkgConfig::JANSSON)
