oth_test(app_test accuracy_test.cpp adaptive_test.cpp batch_test.cpp command_line_test.cpp drives_test.cpp faults_test.cpp files_test.cpp
  folder_test.cpp program.cpp released_test.cpp report_test.cpp resume_test.cpp text_files_test.cpp touchstone_test.cpp)
set_target_properties(app_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(app_test PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
target_compile_definitions(app_test PRIVATE OTH_PROGRAM="$<TARGET_FILE:oth_cuda>")
add_dependencies(app_test oth_cuda)
