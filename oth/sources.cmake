oth_joined_sources(session deck_solver.cpp linear_solver.cpp)
