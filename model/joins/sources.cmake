oth_joined_sources(meshing drawn_copy.cpp joins.cpp)
