oth_joined_sources(eigenmodes correction.cpp eigenmodes.cpp pencil.cpp roughness.cpp search.cpp shift.cpp state.cpp)
