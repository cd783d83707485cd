oth_joined_sources(guiding choice.cpp isolation.cpp line.cpp couplings.cpp modes.cpp section.cpp sign.cpp)
oth_sources(sparse_eigen.cpp)
