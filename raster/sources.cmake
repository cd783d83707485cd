oth_joined_sources(placing contacts.cpp elements.cpp interpolation.cpp layer_stack.cpp painter.cpp scene.cpp
  staircase.cpp joins/drawn_copy.cpp joins/joins.cpp)
oth_joined_sources(rasterising averaging.cpp connections.cpp dielectrics.cpp excerpt.cpp metal.cpp metal_skin.cpp
  metal_thin.cpp metal_trim.cpp mixture.cpp mixture_table.cpp raster.cpp rectangles.cpp sampling.cpp slab.cpp)
