oth_sources(control_groups.cpp dense.cpp device.cpp exchange.cpp host_backend.cpp host_memory.cpp profile.cpp quadrature.cpp ranks.cpp
  real_tridiagonal.cpp tridiagonal.cpp zgemm.cpp
  KERNELS level1.cpp several_vectors.cpp shared_inverse.cpp
  CUDA cuda/backend.cu cuda/kernels.cu cuda/vendor_libraries.cpp cuda/zgemm.cu)

find_package(Eigen3 REQUIRED NO_MODULE)
set(BLA_VENDOR OpenBLAS)
find_package(LAPACK REQUIRED)
find_library(LAPACKE_LIBRARY NAMES lapacke openblas REQUIRED)
find_path(LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES openblas REQUIRED)
target_include_directories(oth SYSTEM PRIVATE ${LAPACKE_INCLUDE_DIR})
target_link_libraries(oth PRIVATE Eigen3::Eigen ${LAPACKE_LIBRARY} LAPACK::LAPACK)
if(OTH_WITH_CUDA)
  target_link_libraries(oth PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/cuda/vendor_libraries.cpp PROPERTIES
    COMPILE_DEFINITIONS OTH_CUBLAS_DIR="$<TARGET_FILE_DIR:CUDA::cublas>")
endif()
