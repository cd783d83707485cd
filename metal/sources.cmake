oth_joined_sources(metal claims.cpp drawing.cpp lattice.cpp map.cpp necks.cpp plates.cpp post_section.cpp posts.cpp
  rim_field.cpp rims.cpp runs.cpp slanted_rims.cpp solids.cpp)
