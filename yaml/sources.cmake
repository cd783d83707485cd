oth_joined_sources(text_yaml entry.cpp overrides.cpp screen.cpp tree.cpp)

find_package(yaml-cpp 0.7 REQUIRED)
# The target gained its namespace in 0.8.
target_link_libraries(oth PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
