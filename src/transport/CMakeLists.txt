fabricmap_library(transport)
target_link_libraries(transport PUBLIC base host MPI::MPI_C)
