oth_joined_sources(files atomic_file.cpp field_store.cpp fields_file.cpp fields_xdmf.cpp hdf5_object.cpp journal.cpp
  log_tables.cpp record_file.cpp results_json.cpp run_results.cpp text.cpp text_files.cpp touchstone.cpp)

set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/run_results.cpp PROPERTIES
  COMPILE_DEFINITIONS OTH_VERSION="${PROJECT_VERSION}")

find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(oth PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
