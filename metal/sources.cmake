oth_joined_sources(metal drawing.cpp lattice.cpp map.cpp plates.cpp rim_field.cpp rims.cpp runs.cpp solids.cpp)
