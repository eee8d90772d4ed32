fabricmap_library(diagnose)
file(GLOB steps CONFIGURE_DEPENDS */*.c)
target_sources(diagnose PRIVATE ${steps})
target_link_libraries(diagnose PUBLIC run topology)
