oth_joined_sources(meshing polyhedron.cpp shadow_grid.cpp triangle_tree.cpp voxels.cpp)
