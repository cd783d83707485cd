# A 50 mm wire dipole, 1 mm thick, fed at its centre.
title: Half-wave dipole
units: mm
frequency: {from: 2 GHz, to: 3 GHz, points: 21}
mesh:
  x: {lines: [-75, 75], cells: [30]}
  y: {lines: [-75, 75], cells: [30]}
  z: {lines: [-75, -25, 25, 75], cells: [10, 11, 10]}
geometry:
  - {name: arms, material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]], radius: 0.5}}
ports:
  - {name: feed, from: [0, 0, -2.27], to: [0, 0, 2.27], impedance: 50}
outputs:
  far_field: {theta: {from: 0, to: 180, points: 37}, phi: [0, 90]}
