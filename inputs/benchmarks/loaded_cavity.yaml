# The frequency is that of the empty cavity's lowest mode on this mesh, where the layered inverse is singular:
# k = 2 sqrt(2) sin(pi / 96) / 1 mm.
title: A loaded cavity at a mode of the empty one
units: mm
frequency: 4.41557178038626 GHz
boundary: pec
mesh:
  x: {lines: [0, 48], cells: [48]}
  y: {lines: [0, 48], cells: [48]}
  z: {lines: [0, 48], cells: [48]}
materials: {ceramic: {eps: 10}}
geometry: [{material: ceramic, sphere: {center: [21, 26, 23], radius: 12}}]
currents: [{at: [9, 13, 35.5], moment: [0, 0, 1e-3]}]
