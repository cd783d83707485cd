oth_joined_sources(eigenmodes correction.cpp eigenmodes.cpp pencil.cpp search.cpp shift.cpp state.cpp)
