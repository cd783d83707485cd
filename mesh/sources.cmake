oth_joined_sources(meshing automatic.cpp conductors.cpp facets.cpp features.cpp grading.cpp lines.cpp mesh.cpp
  messages.cpp region.cpp resizing.cpp size_field.cpp solid.cpp survey.cpp wavelengths.cpp imports/polyhedron.cpp
  imports/shadow_grid.cpp imports/voxels.cpp)
