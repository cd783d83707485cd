oth_joined_sources(app deck_solver.cpp linear_solver.cpp)
