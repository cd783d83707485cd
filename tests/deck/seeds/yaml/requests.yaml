units: mm
frequency: {from: 0.1 GHz, to: 4 GHz, points: 40}
accuracy: 0.05
materials:
  muscle: {eps: 52.7, sigma: 1.74, density: 1090}
  crystal: {eps: [2, 3, 4-0.1j]}
  foil: {sigma: 58 MS/m, thickness: 35 um, roughness: 1 um}
geometry:
  - {material: muscle, layer: {z: [-inf, -5]}}
  - {material: foil, trace: {z: 1, width: 0.3, points: [[0, 0], [9, 0]]}}
ports:
  - {name: a, from: [0, 0, 0], to: [0, 0, 1]}
  - {name: b, from: [9, 0, 0], to: [9, 1, 1]}
  - {name: c, type: wave, from: [4, -2, 0], to: [4, 2, 3], direction: +x, mode: 2, target_index: 1.2, bend_radius: -20, bend_axis: z}
pairs: [[a, b]]
drives: [{name: both, weights: {a: 1, c: -1j}}, {weights: {b: 2}}]
beam: {focus: [0, 0, 0], waist: 300, from: {theta: 10, phi: 0}, polarization: rhcp}
solver: {preconditioner: slab}
outputs:
  tdr: {rise_time: 0.3 ns, duration: 2 ns}
  sar: true
  surface_currents: true
  cuts: [{plane: x, divisions: 36}]
  normalize_cuts: true
  matching_loss: true
  geometry_only: false
format: 1
boundary: {all: mur, xmax: pmc, ymax: pec, zmax: pml}
pml: {reflection: 1e-4}
mesh: {max_ratio: 1.3, smoothing: false}
