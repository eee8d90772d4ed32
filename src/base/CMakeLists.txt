fabricmap_library(base)
target_link_libraries(base PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})
