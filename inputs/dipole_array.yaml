title: Four dipoles, steered
units: mm
parameters: {length: 56, gap: 2, pitch: 60, turn: "exp(-1j * pi * sin(30))"}
frequency: {from: 2.2 GHz, to: 2.8 GHz, points: 61}
sweep: adaptive
geometry:
  - {material: pec, wire: {points: [[0, 0, -length/2], [0, 0, length/2]]}, repeat: {count: [4, 1, 1], step: [pitch, 0, 0]}}
ports:
  - {name: a, from: [0, 0, -gap/2], to: [0, 0, gap/2]}
  - {name: b, from: [pitch, 0, -gap/2], to: [pitch, 0, gap/2]}
  - {name: c, from: [2*pitch, 0, -gap/2], to: [2*pitch, 0, gap/2]}
  - {name: d, from: [3*pitch, 0, -gap/2], to: [3*pitch, 0, gap/2]}
drives:
  - {name: steered, weights: {a: 1, b: turn, c: turn^2, d: turn^3}}
  - {name: broadside, weights: {a: 1, b: 1, c: 1, d: 1}}
outputs:
  frequencies: 2.5 GHz
  far_field: true
  surface_currents: true
