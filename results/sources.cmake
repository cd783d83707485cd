oth_joined_sources(analysis analysis.cpp cross_sections.cpp diffraction.cpp far_field.cpp far_results.cpp
  layered_far_field.cpp network.cpp polarisation.cpp power.cpp quadrature.cpp radiation.cpp solution.cpp surface.cpp waves.cpp)
oth_sources(network_checks.cpp CUDA kernels.cu)

include(${CMAKE_CURRENT_LIST_DIR}/files/sources.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/report/sources.cmake OPTIONAL)
