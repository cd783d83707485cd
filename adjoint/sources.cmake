oth_joined_sources(adjoint design.cpp region.cpp sparse_field.cpp)
