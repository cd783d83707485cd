oth_joined_sources(analysis analysis.cpp cross_sections.cpp diffraction.cpp far_field.cpp far_results.cpp
  layered_far_field.cpp mesh_accuracy.cpp polarisation.cpp power.cpp radiation.cpp solution.cpp surface.cpp
  text.cpp variation.cpp waves.cpp)
oth_joined_sources(figures main_lobe.cpp metal_currents.cpp sar.cpp)
oth_sources(run_results.cpp CUDA kernels.cu)

set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/run_results.cpp PROPERTIES
  COMPILE_DEFINITIONS OTH_VERSION="${PROJECT_VERSION}")
