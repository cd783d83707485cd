oth_joined_sources(placing checks.cpp conductors.cpp contacts.cpp elements.cpp exterior.cpp illumination.cpp
  interpolation.cpp layer_stack.cpp mesh.cpp messages.cpp model.cpp painter.cpp scene.cpp solid.cpp staircase.cpp)
oth_joined_sources(rasterising averaging.cpp connections.cpp dielectrics.cpp excerpt.cpp meshed_view.cpp metal.cpp
  metal_reader.cpp metal_skin.cpp metal_thin.cpp metal_trim.cpp mixture.cpp mixture_table.cpp raster.cpp rectangles.cpp
  sampling.cpp slab.cpp)
oth_joined_sources(driving grazing_orders.cpp grid_view.cpp incident.cpp layered_wave.cpp matched_layer.cpp
  modes.cpp problem.cpp source.cpp wave_port.cpp)
oth_sources(sparse_eigen.cpp CUDA kernels.cu)

include(${CMAKE_CURRENT_LIST_DIR}/guides/sources.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/imports/sources.cmake)
oth_joined_sources(meshing distant_pml.cpp)
include(${CMAKE_CURRENT_LIST_DIR}/joins/sources.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/mesh/sources.cmake)
