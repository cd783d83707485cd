oth_joined_sources(files atomic_file.cpp currents_file.cpp field_store.cpp fields_file.cpp fields_xdmf.cpp journal.cpp
  log_tables.cpp origin.cpp own_files.cpp record_file.cpp results_json.cpp text_files.cpp touchstone.cpp)
oth_sources(far_field_json.cpp)

file(GLOB_RECURSE rule_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  deck/*pp dosimetry/*pp geometry/*pp guides/*pp io/*pp materials/*pp mesh/*pp metal/*pp network/*pp operators/*pp
  physics/*pp raster/*pp reduced/*pp results/*pp session/*pp solver/*pp text/*pp wires/*pp yaml/*pp)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/present_rules.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${PROJECT_BINARY_DIR}/present_rules.cpp "-DSOURCES=${rule_sources}"
    -P ${CMAKE_CURRENT_LIST_DIR}/rules.cmake
  DEPENDS ${rule_sources} ${CMAKE_CURRENT_LIST_DIR}/rules.cmake WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
target_sources(oth PRIVATE ${PROJECT_BINARY_DIR}/present_rules.cpp)

find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(oth PRIVATE nlohmann_json::nlohmann_json)
