oth_joined_sources(wiring crowding.cpp deposit.cpp impedance.cpp junctions.cpp lattice.cpp layout.cpp meshed_metal.cpp near_field.cpp
  surroundings.cpp tube.cpp wiring.cpp)
