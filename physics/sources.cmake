oth_joined_sources(modelling checks.cpp distant_pml.cpp exterior.cpp illumination.cpp meshed_view.cpp metal_reader.cpp
  model.cpp requests.cpp)
oth_joined_sources(driving beam.cpp grazing_orders.cpp grid_view.cpp incident.cpp layered_wave.cpp mode_picture.cpp
  guide_pml.cpp problem.cpp source.cpp wire_circuit.cpp wave_port.cpp)
oth_sources(CUDA kernels.cu)
