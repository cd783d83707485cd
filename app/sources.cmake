oth_joined_sources(app batch.cpp check_log.cpp console.cpp deck_copy.cpp device_start.cpp folder_claim.cpp folder_lock.cpp forecast.cpp
  job.cpp job_queue.cpp modes_job.cpp options.cpp outcome.cpp output_folder.cpp program.cpp progress.cpp saved_solves.cpp signals.cpp
  stored_mesh.cpp study.cpp summary.cpp sweep_recorder.cpp unrecorded_files.cpp)

add_executable(oth_cuda ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
target_link_libraries(oth_cuda PRIVATE oth)
