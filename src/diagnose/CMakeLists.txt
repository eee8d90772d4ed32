fabricmap_library(diagnose)
file(GLOB slow CONFIGURE_DEPENDS slow/*.c)
target_sources(diagnose PRIVATE ${slow})
target_link_libraries(diagnose PUBLIC run topology)
