fabricmap_library(base)
target_link_libraries(base PUBLIC m ${CMAKE_DL_LIBS})
