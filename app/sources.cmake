oth_joined_sources(app adaptive_sweep.cpp batch.cpp console.cpp deck_copy.cpp device_start.cpp folder_lock.cpp
  forecast.cpp group_pool.cpp job.cpp job_queue.cpp options.cpp outcome.cpp output_folder.cpp program.cpp
  progress.cpp rational_fit.cpp signals.cpp study.cpp summary.cpp sweep.cpp worker.cpp)

find_package(Threads REQUIRED)
target_link_libraries(oth PRIVATE Threads::Threads)

add_executable(oth_cuda ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
target_link_libraries(oth_cuda PRIVATE oth)

if(OTH_MPI)
  include(${CMAKE_CURRENT_LIST_DIR}/mpi/sources.cmake)
endif()
