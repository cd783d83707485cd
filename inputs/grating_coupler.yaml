# A fibre's beam on a shallow grating in silicon. The wall at y = 0 is a plane of symmetry.
title: Grating coupler
units: um
parameters: {period: 0.63, half_width: 6}
wavelength: 1.55
materials: {silicon: {index: 3.476}, oxide: {index: 1.444}}
background: oxide
boundary: {ymin: pec}
mesh:
  cells_per_wavelength: 14
  region: {from: [-3, 0, -2.5], to: [14, half_width + 2, 1.5]}
geometry:
  - {name: handle, material: silicon, layer: {z: [-inf, -2]}}
  - {name: guide, material: silicon, box: {from: [-3, 0, 0], to: [14, half_width, 0.22]}}
  - name: etch
    material: oxide
    box: {from: [0, 0, 0.15], to: [period/2, half_width, 0.22]}
    repeat: {count: [20, 1, 1], step: [period, 0, 0]}
ports:
  - {name: guide, type: wave, from: [-2.8, 0, -1.2], to: [-2.8, half_width + 1, 1.2], direction: +x}
beam: {focus: [4.5, 0, 0.22], waist: 5.2, from: {theta: 10, phi: 0}, polarization: phi}
outputs:
  planes: [{y: 0}]
