#include <algorithm>
#include <map>

#include "guides/modes.hpp"
#include "physics/wave_port.hpp"

namespace oth::model {

ModePicture Guide::picture(const Media& media, double hz, const GuideMode& mode) const {
  ModePicture picture{.port = port_.index,
                      .hz = hz,
                      .index = mode.wavenumber.real() / vacuum_wavenumber(hz),
                      .axes = across_};
  for (int axis = 0; axis < 2; ++axis) {
    for (int i = port_.low[across_[axis]]; i <= port_.high[across_[axis]]; ++i)
      (axis == 0 ? picture.columns : picture.rows).push_back(mesh_.node(across_[axis], i));
  }
  const GuideSection cut = section_at(media);
  std::vector<Phasor> along = axial_field(Warp(cut, bend_).applied_to(cut), mode);
  const std::vector<double> radii = cut.positions(bend_.axis);
  for (int node = 0; node < cut.nodes(); ++node)
    along[node] *= 1.0 * port_.sign / bend_.ratio(radii[cut.coordinate(node, bend_.axis)]);
  const int row = cut.stride(1);
  for (int cell = 0; cell + row < cut.nodes(); ++cell) {
    if (cell % row == row - 1) continue;
    std::array<Phasor, 3>& e = picture.e.emplace_back();
    e[across_[0]] = (mode.e[cell] + mode.e[cell + row]) / 2.0;
    e[across_[1]] = (mode.e[cut.nodes() + cell] + mode.e[cut.nodes() + cell + 1]) / 2.0;
    e[port_.axis] = (along[cell] + along[cell + 1] + along[cell + row] + along[cell + row + 1]) / 4.0;
    // The mode's e and h have the product 1, and so carry half a watt.
    for (Phasor& part : e) part *= std::sqrt(2.0);
  }
  picture.outlines = outlines();
  return picture;
}

ModePicture Guide::picture(const deck::Description& deck, const Scene& scene) const {
  return picture(Media(deck, scene.substances, reference_hz_), reference_hz_, reference_);
}

std::vector<ModePicture::Outline> Guide::outlines() const {
  constexpr int metal = -1;
  const auto edge_at = [&](int axis, int node) {
    return Edge{across_[axis], site(lossy_, node, port_.plane)};
  };
  // A cell is of the substance that its edges hold most of.
  const auto filling = [&](int cell) {
    std::map<int, int> shares;
    for (int side = 0; side < 4; ++side) {
      const Edge edge = edge_at(side / 2, cell + side % 2 * lossy_.stride(1 - side / 2));
      if (is_metal(edge)) continue;
      for (const Mixture::Part& part : mixture(edge, false).parts) shares[part.substance] += part.share;
    }
    const auto most = std::ranges::max_element(shares, {}, [](const auto& one) { return one.second; });
    return shares.empty() ? metal : most->first;
  };
  std::vector<ModePicture::Outline> lines;
  for (int number = 0; number < lossy_.edges(); ++number) {
    const int axis = lossy_.axis_of(number);
    const auto [from, to] = lossy_.ends(number);
    const int line = lossy_.coordinate(from, 1 - axis);
    if (lossy_.length(number) == 0 || line == 0 || line + 1 == lossy_.nodes(1 - axis)) continue;
    const int above = filling(from);
    if (above == filling(from - lossy_.stride(1 - axis)) &&
        (above == metal || !is_metal(edge_at(axis, from))))
      continue;
    const Vec3 start = mesh_.position(site(lossy_, from, port_.plane));
    const Vec3 end = mesh_.position(site(lossy_, to, port_.plane));
    lines.push_back({{start[across_[0]], start[across_[1]], end[across_[0]], end[across_[1]]},
                     is_metal(edge_at(axis, from))});
  }
  return lines;
}

}  // namespace oth::model
