oth_test(cluster_test ${PROJECT_SOURCE_DIR}/cluster/plan.cpp ${PROJECT_SOURCE_DIR}/tests/app/program.cpp
  failures_test.cpp groups_test.cpp mpi_program.cpp pitfalls_test.cpp plan_test.cpp slabs_test.cpp)
set_target_properties(cluster_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(cluster_test PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)

add_library(no_file_locks MODULE no_file_locks.c)
add_dependencies(cluster_test oth_cuda no_file_locks)

# Without these two, the tests of several ranks are skipped.
set(mpi_program "")
set(mpi_launcher "")
if(TARGET oth_cuda_mpi AND MPIEXEC_EXECUTABLE)
  set(mpi_program $<TARGET_FILE:oth_cuda_mpi>)
  set(mpi_launcher ${MPIEXEC_EXECUTABLE})
  add_dependencies(cluster_test oth_cuda_mpi)
endif()
target_compile_definitions(cluster_test PRIVATE OTH_PROGRAM="$<TARGET_FILE:oth_cuda>"
  OTH_MPI_PROGRAM="${mpi_program}" OTH_MPI_LAUNCHER="${mpi_launcher}" OTH_NO_FILE_LOCKS="$<TARGET_FILE:no_file_locks>")
