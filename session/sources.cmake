oth_joined_sources(session accuracy_check.cpp adaptive_sweep.cpp background_work.cpp coarse_partner.cpp error_map.cpp drive_fields.cpp group_pool.cpp
  line_error.cpp mesh_error.cpp port_modes.cpp port_slopes.cpp rational_fit.cpp readings.cpp response.cpp session.cpp settings.cpp solve_sources.cpp sweep.cpp)

find_package(Threads REQUIRED)
target_link_libraries(oth PRIVATE Threads::Threads)
