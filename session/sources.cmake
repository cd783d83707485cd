oth_joined_sources(session accuracy_check.cpp adaptive_sweep.cpp coarse_partner.cpp error_map.cpp drive_fields.cpp group_pool.cpp
  mesh_error.cpp port_modes.cpp rational_fit.cpp readings.cpp response.cpp session.cpp settings.cpp sweep.cpp)

find_package(Threads REQUIRED)
target_link_libraries(oth PRIVATE Threads::Threads)
