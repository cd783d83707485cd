#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "results/mesh_accuracy.hpp"
#include "results/results.hpp"

// Values as bytes that give back the same bits, on machines of the same byte order. What results hold
// may change freely: a stored file of other `present_rules` is not unpacked beyond its Origin and its keys.
namespace oth {

template <class T, class Kind>
concept Is = std::is_same_v<std::remove_const_t<T>, Kind>;

// What cannot be copied as plain bytes is taken apart by an overload of `members`. A structured binding stops
// compiling when its struct gains a member, so none can be forgotten.

void members(auto& archive, Is<SolveReport> auto& report) {
  auto& [status, method, preconditioner, iterations, residual, seconds, setup_seconds, history, explanation] =
      report;
  archive(status, method, preconditioner, iterations, residual, seconds, setup_seconds, history, explanation);
}

void members(auto& archive, Is<PowerBalance> auto& power) {
  auto& [accepted, radiated, lost, lost_by_body] = power;
  archive(accepted, radiated, lost, lost_by_body);
}

void members(auto& archive, Is<std::pair<std::string, double>> auto& pair) {
  archive(pair.first, pair.second);
}

void members(auto& archive, Is<NearField> auto& field) {
  auto& [nodes, e, h, sar] = field;
  archive(nodes, e, h, sar);
}

void members(auto& archive, Is<MetalCurrents> auto& currents) {
  auto& [patches, lines] = currents;
  archive(patches, lines);
}

void members(auto& archive, Is<SolveResults> auto& solve) {
  auto& [source, report, terminals, impedance_slope, transfer_slope, dwell_seconds, modes, point_voltages,
         beside_first_point, power, cross_section, reflectance, transmittance, orders, probes, beam_coupling,
         port_coupling, far_field_scales, far_fields, main_lobe, planes, lines, sar, currents, warnings,
         faults] = solve;
  archive(source, report, terminals, impedance_slope, transfer_slope, dwell_seconds, modes, point_voltages,
          beside_first_point, power, cross_section, reflectance, transmittance, orders, probes, beam_coupling,
          port_coupling, far_field_scales, far_fields, main_lobe, planes, lines, sar, currents, warnings,
          faults);
}

void members(auto& archive, Is<Eigenmode> auto& mode) {
  auto& [hz, linewidth, field] = mode;
  archive(hz, linewidth, field);
}

void members(auto& archive, Is<EigenmodeResults> auto& results) {
  auto& [modes, converged, solves, iterations, warnings, faults] = results;
  archive(modes, converged, solves, iterations, warnings, faults);
}

void members(auto& archive, Is<deck::Refinement> auto& refinement) {
  auto& [limits, thinned] = refinement;
  archive(limits[0], limits[1], limits[2], thinned);
}

/// Other versions read the members before `refinement`, so new ones go last.
void members(auto& archive, Is<MeshAccuracy> auto& accuracy) {
  auto& [target, estimate, quantity, hz, passes, obstacle, refinement] = accuracy;
  archive(target, estimate, quantity, hz, passes, obstacle, refinement);
}

struct Packer {
  static constexpr bool fills = false;
  std::string bytes;

  void copy(const void* from, std::size_t count) { bytes.append(static_cast<const char*>(from), count); }
};

struct Unpacker {
  static constexpr bool fills = true;
  std::string_view bytes;

  void require(std::size_t count) const {
    if (count > bytes.size()) throw std::out_of_range("a stored result ends too soon");
  }
  void copy(void* to, std::size_t count) {
    require(count);
    if (count > 0) std::memcpy(to, bytes.data(), count);
    bytes.remove_prefix(count);
  }
};

/// Walks values in one order, whichever way their bytes go.
template <class Direction>
struct Archive : Direction {
  void operator()(auto&... values) { (transfer(values), ...); }

  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      this->copy(&value, sizeof value);
    } else if constexpr (requires { value.size(); }) {
      transfer_sequence(value);
    } else if constexpr (requires { value.has_value(); }) {
      bool present = value.has_value();
      transfer(present);
      if (!present) return;
      if constexpr (Direction::fills) value = typename T::value_type{};
      transfer(*value);
    } else {
      members(*this, value);
    }
  }

  template <class T>
  void transfer_sequence(T& sequence) {
    std::uint64_t size = sequence.size();
    transfer(size);
    if constexpr (Direction::fills) {
      this->require(size);
      sequence.resize(size);
    }
    if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      this->copy(sequence.data(), size * sizeof(typename T::value_type));
    } else {
      for (auto& item : sequence) transfer(item);
    }
  }
};

/// The values must own their data: a view would be packed as its pointer.
std::string pack(const auto&... values) {
  Archive<Packer> archive;
  archive(values...);
  return std::move(archive.bytes);
}

/// Throws std::out_of_range if the bytes are not of that kind.
void unpack(std::string_view bytes, auto&... values) {
  Archive<Unpacker> archive{{bytes}};
  archive(values...);
  if (!archive.bytes.empty()) throw std::out_of_range("a stored result is too long");
}

}  // namespace oth
