oth_joined_sources(geometry box_cover.cpp box_tree.cpp cavities.cpp parts.cpp polygon.cpp solid.cpp spans.cpp stack.cpp
  transform.cpp)
oth_joined_sources(shapes shapes.cpp shapes/box.cpp shapes/combination.cpp shapes/ellipsoid.cpp shapes/frustum.cpp
  shapes/placed.cpp shapes/polyhedron.cpp shapes/prism.cpp shapes/shadow_grid.cpp shapes/sloped.cpp shapes/trace.cpp
  shapes/voxels.cpp shapes/wire.cpp)
oth_sources(clipping.cpp)

# Headers only, so users of the library need no Boost.
find_path(OTH_BOOST_INCLUDE_DIR boost/polygon/polygon.hpp REQUIRED)
target_include_directories(oth SYSTEM PRIVATE ${OTH_BOOST_INCLUDE_DIR})
