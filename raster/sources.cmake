oth_joined_sources(placing elements.cpp interpolation.cpp layer_stack.cpp painter.cpp scene.cpp
  scene_builder.cpp)
oth_joined_sources(rasterising averaging.cpp booking.cpp connections.cpp dielectrics.cpp excerpt.cpp films.cpp
  metal.cpp metal_parts.cpp mixture.cpp mixture_table.cpp
  native.cpp raster.cpp slab.cpp wall_gaps.cpp)
oth_joined_sources(openfdtd openfdtd/joins.cpp openfdtd/rasteriser.cpp openfdtd/sampling.cpp)
