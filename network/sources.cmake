oth_joined_sources(network circuit_values.cpp mixed_mode.cpp reflectometry.cpp)
