oth_joined_sources(meshing polyhedron.cpp shadow_grid.cpp voxels.cpp)
