# nvcc compiles this one file, and all else is C: so the project does without CMake's CUDA and C++ languages.
# The oldest architecture that nvcc knows is compiled once, and assembled for it and for each later generation.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
string(REGEX MATCH "[0-9]+" oldest "${known}")
string(REGEX MATCHALL "sm_[0-9]+" generations "${known}")
list(FILTER generations INCLUDE REGEX "0$")
set(codes compute_${oldest} sm_${oldest} ${generations})
list(REMOVE_DUPLICATES codes)
list(JOIN codes , codes)

if(FABRICMAP_WERROR)
  set(strict -Werror=all-warnings)
endif()
add_custom_command(OUTPUT kernels.o DEPENDS kernels.cu kernels.h collective.h payload.h VERBATIM
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O2 -lineinfo -arch=compute_${oldest} -code=${codes} ${strict}
    -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics -I${PROJECT_SOURCE_DIR}
    -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.o)

add_library(kernels STATIC ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
set_target_properties(kernels PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(kernels PUBLIC CUDA::cudart_static)
