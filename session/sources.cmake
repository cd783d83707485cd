oth_joined_sources(session adaptive_sweep.cpp group_pool.cpp rational_fit.cpp session.cpp settings.cpp sweep.cpp)

find_package(Threads REQUIRED)
target_link_libraries(oth PRIVATE Threads::Threads)
