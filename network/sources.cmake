oth_joined_sources(network circuit_values.cpp mixed_mode.cpp reflectometry.cpp s_parameters.cpp)
oth_sources(checks.cpp)
