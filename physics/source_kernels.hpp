#pragma once

#include "operators/materials.hpp"
#include "physics/incident_view.hpp"
#include "physics/interface_view.hpp"

namespace oth::model {

/// One entry of a sparse field.
struct Deposit {
  Complex value;
  Index index = 0;
};

/// The indices must be distinct.
struct AddDeposits {
  static constexpr const char* name = "AddDeposits";
  static constexpr int bytes = sizeof(Deposit) + 2 * sizeof(Complex);
  const Deposit* deposits;
  Complex* field;

  OTH_HD void operator()(Index i) const { field[deposits[i].index] += deposits[i].value; }
};

/// Rounding in a table must not make a source of the layers themselves.
OTH_HD Complex contrast(Complex value, Complex background) {
  const Complex difference = value - background;
  return abs2(difference) > 1e-26 * abs2(background) ? difference : Complex{};
}

/// Adds the currents that the incident field drives wherever the model differs from its layers.
struct AddScatteringSource {
  static constexpr const char* name = "AddScatteringSource";
  static constexpr int bytes = 3 * sizeof(MaterialId);
  GridView grid;
  IncidentView incident;
  MaterialIds ids;
  /// By edge id: the true permittivity, and the factor that a Mur face puts on it.
  const Complex* permittivity;
  const Complex* mur_factor;
  const Complex* inverse_permeability;
  double wavenumber;
  /// j w mu0.
  Complex impedance;
  Complex* b;

  OTH_HD void operator()(const Site& site) const {
    const Point3 at = grid.user_site(site);
    for (int c = 0; c < 3; ++c) {
      const Index edge = grid.index(c, at);
      const MaterialId id = ids.edges[edge];
      if (id == fixed_edge) continue;
      const Complex excess = contrast(permittivity[id], incident.eps(c, at));
      Complex source = ids.faces ? impedance * magnetisation_curl(c, at) : 0;
      if (excess != 0) source += wavenumber * wavenumber * mur_factor[id] * excess * incident.e(c, at);
      // A hole in the metal layer interrupts the current that the incident field has there.
      if (at[incident.axis] == incident.floor)
        source += impedance * incident.floor_curl[c] * incident.factor(c, at, false);
      if (source != 0) b[edge] += source * grid.edge_scale(c, at);
    }
  }

 private:
  OTH_HD Complex magnetisation_curl(int c, const Point3& at) const {
    Complex sum;
    for (int term = 0; term < 4; ++term) {
      const int along = (c + 1 + term / 2) % 3;
      const int normal = 3 - c - along;
      Point3 face = at;
      face[along] -= term % 2;
      const Stored stored = grid.locate(normal, face);
      if (!stored.exists) continue;
      const Complex excess =
          contrast(inverse_permeability[ids.faces[stored.index]] * incident.mu(normal, face), 1);
      if (excess == 0) continue;
      const double sign = term == 0 || term == 3 ? 1 : -1;
      sum += sign * excess * incident.h(normal, face) / grid.axes[along].dual_widths[at[along]];
    }
    return sum;
  }
};

/// The currents that the incident field drives in the cells of oblique interfaces.
struct FindInterfaceCurrents {
  static constexpr const char* name = "FindInterfaceCurrents";
  static constexpr int bytes = 16 * sizeof(Complex);
  InterfaceView interfaces;
  IncidentView incident;
  Complex* currents;

  OTH_HD void operator()(Index row) const {
    currents[row] = interfaces.cells.rows[row].contrast * interfaces.read(row, incident);
  }
};

/// On metal the scattered field is minus the incident one.
struct CancelIncident {
  static constexpr const char* name = "CancelIncident";
  static constexpr int bytes = 3 * sizeof(MaterialId);
  GridView grid;
  IncidentView incident;
  const MaterialId* edges;
  Complex* u;

  OTH_HD void operator()(const Site& site) const {
    const Point3 at = grid.user_site(site);
    for (int c = 0; c < 3; ++c) {
      const Index edge = grid.index(c, at);
      if (edges[edge] == fixed_edge) u[edge] = -incident.e(c, at) * grid.edge_scale(c, at);
    }
  }
};

}  // namespace oth::model
