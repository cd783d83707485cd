oth_joined_sources(meshing automatic.cpp beam_path.cpp conductors.cpp features.cpp grading.cpp lines.cpp mesh.cpp messages.cpp
  neighbours.cpp parts.cpp platings.cpp rectangles.cpp region.cpp resizing.cpp rod.cpp size_field.cpp
  staircase.cpp survey.cpp thin_wires.cpp vias.cpp wavelengths.cpp wire_radii.cpp)
