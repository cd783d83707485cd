#pragma once

#include "geometry/triangle.hpp"
#include "mesh/parts.hpp"
#include "tests/deck/support.hpp"
#include "text/text.hpp"

namespace oth::geometry::test {

using namespace deck::test;

template <std::size_t n>
std::string text_of(const std::array<double, n>& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "[" : ", ") + deck::exact_text(value);
  return text + "]";
}

inline std::string text_of(const std::vector<Vec2>& points) {
  std::string text;
  for (const Vec2& point : points) text += (text.empty() ? "[" : ", ") + text_of(point);
  return text + "]";
}

inline std::string ascii_stl(const std::vector<Triangle>& facets) {
  std::string text = "solid\n";
  for (const Triangle& facet : facets) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const Vec3& corner : facet) {
      text += "vertex";
      for (const double x : corner) text += " " + deck::exact_text(x);
      text += "\n";
    }
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid\n";
}

}  // namespace oth::geometry::test
