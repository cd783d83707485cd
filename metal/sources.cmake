oth_joined_sources(metal claims.cpp collars.cpp drawing.cpp inlays.cpp lattice.cpp map.cpp necks.cpp plates.cpp plies.cpp
  post_section.cpp posts.cpp rim_field.cpp rims.cpp runs.cpp seams.cpp slanted_rims.cpp solids.cpp weight.cpp)
