oth_joined_sources(guiding choice.cpp isolation.cpp line.cpp pml.cpp section.cpp sign.cpp)
