units: mm
title: n0
parameters: {a: -5.75, b: 1.9 GHz, c: (-8.0 + 0.9j) ohm, d: 0.4 mm^2/s, m: 1.6 S m^-1, f: sqrt(2.5 mm)}
frequency: {from: 1.5 MHz, to: 2 GHz + 1.6, points: 7}
sweep: {adaptive: 1e-4}
mesh:
  x: {lines: [-2.1, 1.3 um], cells: 3}
  z: {lines: [-2.6 in, 0, 0.7 mil]}
  cells_per_wavelength: 9 + 0.4
  min_cell: 1.6
  region: {from: [0, -inf, -0.1], to: [0, 2.9, 2.7]}
boundary: {x: periodic, y: periodic, zmin: pmc}
pml: {cells: 5, order: 1.3}
materials:
  n1: {index: 1.4 - 2.0j, tan_delta: 2.5, sigma: 2.5, thickness: 0.1, mu: 4.25 - 0.9j, sigma_m: 2.4}
  poles: {debye: [{delta: 2.6, tau: 0.8 ps}], drude: [{plasma: 1.9 eV, damping: 0.4}],
          lorentz: [{delta: 2.9, resonance: 1.1 THz, damping: 0.1}], dispersion: {a: 0.1, b: 0.1, c: 2.1}}
  table: {table: {units: um, rows: [[1.8, 0.1, 2.9], [1e16, 1.3, 0]]}}
background: poles
geometry:
  - {name: n2, material: pec, box: {from: [-3.25, 3.5, a], to: [-9.25, 6.75, a]}, max_cell: 0.8}
  - {material: table, layer: {y: [4.0, inf]}, repeat: {count: [1, 2, 1], step: [0, 5.75, 0]}}
  - {material: table, layer: {x: [-inf, inf]}}
  - {material: pec, wire: {points: [[7.5, -2.75, 1.0], [-2.75, -3.0, 4.5], [-0.75, -9.5, 3.25]]}}
  - {material: vacuum, sphere: {center: [7.75, -7.0, -4.25], radius: [2.1, 2.4, 2.8]}}
  - {material: pec, cylinder: {from: [-0.75, -6.25, 0.5], to: [6.0, 3.5, 6.0], radius: 2.7}}
  - {material: pec, prism: {axis: y, range: [-4.0, -0.5], polygon: [[-1.0, 8.75], [5.75, 6.0], [2.5, 8.75]]}}
  - {material: pec, frustum: {section: ellipse, axis: x, range: [-9.0, 5.25], center: [-2.25, 2.75], widths: [[1.4, 2.2], [0, 0.6]]}}
  - {material: pec, helix: {from: [0, 0, 0], to: [1, 0, 8], radius: [2, 1.5], turns: 2.25, hand: left, wire_radius: 0.1}}
  - name: n5
    material: pec
    max_cell: 0.5
    transform: [rotate: {axis: [1, -1, 0.5], angle: 30, about: [1, 0, 0]}, mirror: {y: 2}, move: [0, 0, 1.5]]
    repeat: {count: 3, rotate: {axis: z, angle: 45}, step: [0, 0, 1]}
    group:
      - {wire: {points: [[0, 0, 0], [1, 2, 3]], radius: 0.1}, repeat: {count: 2, step: [1, 1, 0]}}
      - group: [trace: {x: [1, 1.1], width: 0.3, points: [[0, 0], [5, 0], [8, 3]], bend_radius: 1, sidewall: 100}]
      - group: [{material: table, trace: {z: 2, width: 0.3, points: [[0, 0], [5, 0], [5, 3], [0, 0]]}}]
  - material: table
    difference:
      - prism: {axis: z, range: [0, 1], polygon: [[0, 0], [4, 0], [4, 4]], holes: [[[2, 1], [3, 1], [3, 2]]], sidewall: 85}
      - intersection: [sphere: {center: [4, 0, 0], radius: 1}, union: [layer: {z: [0, 0.5]}, layer: {x: [3.5, 4]}]]
        transform: [move: [0, 1, 0]]
ports:
  - {name: n3, from: [0, 1.5, 0], to: [0, 7.5, 0], impedance: 2.9}
  - {from: [1.75, -7.25, 0], to: [4.0, 6.25, 0], direction: -x}
  - {type: wave, from: [-6.75, -5.0, 1], to: [6.5, 2.5, 1], direction: -z, deembed: 1.75, target_index: 2.4, impedance: 1.6}
loads: [{name: n4, from: [-9.25, 0, 0], to: [5.0, 0, 0], r: 0.2, l: 1.0 nH, circuit: parallel}]
plane_wave: {from: {theta: 2.3, phi: 9.5 rad}, polarization: lhcp}
currents:
  - {from: [8.75, 8.5, 0], to: [2.5, -4.75, 0], density: [-4.75, 6.0j, 0]}
  - {at: [-2.75, -9.75, -3.75], moment: [7.25 + 3.0j, 0, j]}
edge_loads: [{axis: y, at: [7.5, -2.75, 2.75], c: 1.7 pF}]
solver: {method: bicg, preconditioner: layered, tolerance: 1e-7, max_iterations: 123456789}
outputs:
  frequencies: [1.2 MHz, 2.8 MHz]
  far_field: {theta: [8.25, 1.25], phi: {from: 4.5, to: -1.5, points: 9}}
  cuts: [{plane: horizontal, angle: 7.5}]
  probes: [[9.25, -10.0, 2.25]]
  lines: [{axis: y, at: [6.25, -6.0], component: Hz, incident: false}]
  planes: [{y: 6.5, window: [[7.75, -3.5], [3.5, -8.25]]}]
  volume: true
  orders: {reference: [-1.6, 2.8]}
