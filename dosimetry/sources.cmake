oth_sources(cube_average.cpp)
