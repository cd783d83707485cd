oth_sources(object.cpp)

find_package(HDF5 REQUIRED COMPONENTS C)
target_link_libraries(oth PRIVATE HDF5::HDF5)
