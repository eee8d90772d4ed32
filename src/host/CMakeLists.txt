fabricmap_library(host)
target_link_libraries(host PUBLIC base PkgConfig::JANSSON)
