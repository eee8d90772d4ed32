fabricmap_library(engine)
target_link_libraries(engine PUBLIC diagnose transport)
