oth_joined_sources(deck box_tree.cpp cavities.cpp deck.cpp description.cpp fingerprint.cpp geometry.cpp stl.cpp
  surface.cpp validate.cpp voxels.cpp oth/read.cpp oth/read_bodies.cpp oth/read_requests.cpp oth/statements.cpp
  yaml/entry.cpp yaml/flow.cpp yaml/overrides.cpp yaml/parameters.cpp yaml/read.cpp yaml/read_domain.cpp
  yaml/read_geometry.cpp yaml/read_imports.cpp yaml/read_materials.cpp yaml/read_outputs.cpp yaml/read_sources.cpp
  yaml/screen.cpp yaml/tree.cpp yaml/write.cpp yaml/write_bodies.cpp)

find_package(yaml-cpp 0.7 REQUIRED)
# The target gained its namespace in 0.8.
target_link_libraries(oth PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

find_package(HDF5 REQUIRED COMPONENTS C)
target_link_libraries(oth PRIVATE HDF5::HDF5)
