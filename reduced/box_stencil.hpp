#pragma once

#include <functional>
#include <numeric>

#include "operators/layered_inverse.hpp"
#include "reduced/reduced_kernels.hpp"
#include "reduced/structure.hpp"

namespace oth {

/// The background's operator on the reduced vectors, as kernels take it.
class BoxStencil {
 public:
  BoxStencil(const Structure& structure, const Grid& grid)
      : differences_(structure.device(), grid, structure.slabs),
        component_stride_(structure.layout.component_stride()) {
    const double k2 = structure.system.wavenumber * structure.system.wavenumber;
    std::vector<std::array<Complex, 2>> masses;
    for (int z = structure.layout.box.low[2]; z < structure.layout.box.high[2]; ++z) {
      const Layer& layer = structure.layers[z];
      masses.push_back({k2 * layer.permittivity[0] / layer.inverse_permeability[1],
                        k2 * layer.permittivity[1] / layer.inverse_permeability[0]});
    }
    masses_ = {structure.device(), masses};
  }

  Curl curl() const { return {differences_.views(), component_stride_}; }
  kernels::PlaneMass mass() const { return {masses_.data()}; }

 private:
  Differences differences_;
  int component_stride_;
  Buffer<std::array<Complex, 2>> masses_;
};

/// The edges with any bit of `active` carry currents.
inline kernels::Bodies bodies_of(const Structure& structure, Role active) {
  return {structure.layout, structure.edges.data(), structure.coefficients.data(), active};
}

/// The inverse for these layers between reduced vectors, within tiers of the structure's box.
class BoxInverse {
 public:
  BoxInverse(const Structure& structure, const ModalBasis& basis, const Layers& layers,
             std::vector<Box> tiers)
      : layout_(structure.layout),
        tiers_(std::move(tiers)),
        inverse_(basis, layers, structure.system.wavenumber,
                 structure.slabs.restricted_to(
                     std::accumulate(tiers_.begin(), tiers_.end(), Box{}, std::mem_fn(&Box::joined)))) {}

  void apply(const Complex* in, Complex* out) const { inverse_.apply(in, out, layout_, tiers_); }

 private:
  FieldLayout layout_;
  std::vector<Box> tiers_;
  LayeredInverse inverse_;
};

}  // namespace oth
