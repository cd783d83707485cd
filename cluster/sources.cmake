# Only MPI's C interface is used.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.1 COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "MPI was not found, so oth_cuda_mpi is left out")
  return()
endif()

set(mpi_sources cuda_support.cpp dispatcher.cpp driver.cpp machine.cpp main.cpp plan.cpp post.cpp protocol.cpp
  remote_group.cpp server.cpp world.cpp)
list(TRANSFORM mpi_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_executable(oth_cuda_mpi ${mpi_sources})
set_target_properties(oth_cuda_mpi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(oth_cuda_mpi PRIVATE oth MPI::MPI_CXX)
