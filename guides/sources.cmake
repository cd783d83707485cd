oth_joined_sources(guiding arc.cpp choice.cpp isolation.cpp line.cpp couplings.cpp matched_layer.cpp modes.cpp section.cpp sign.cpp
  warp.cpp warped_mode.cpp)
oth_sources(sparse_eigen.cpp)
