oth_test(deck_tests expression_test.cpp index_database_test.cpp index_table_test.cpp limits_test.cpp openthfd_test.cpp
  refusal_test.cpp round_trip_test.cpp saved_files_test.cpp schema_test.cpp yaml_test.cpp)
oth_test(meshing_tests automatic_mesh_test.cpp currents_test.cpp joins_test.cpp random_model_test.cpp stl_test.cpp
  voxels_test.cpp ../physics/physics_test.cpp)
set_target_properties(deck_tests meshing_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(meshing_tests PRIVATE HDF5::HDF5)
target_link_libraries(deck_tests PRIVATE nlohmann_json::nlohmann_json)

# scripts/fuzz builds the fuzzer itself. This keeps its source compiling.
add_library(deck_fuzzer OBJECT fuzz.cpp)
target_link_libraries(deck_fuzzer PRIVATE oth HDF5::HDF5)
