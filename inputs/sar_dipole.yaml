# The 2450 MHz check dipole of IEEE 1528 under a flat phantom. For 1 W it should give 52.4 W/kg over 1 g, and 24.0 over 10 g.
title: Check dipole under a flat phantom
units: mm
parameters: {length: 51.5, radius: 1.8, gap: 1, distance: 10, wall: 2}
frequency: 2450 MHz
materials:
  liquid: {eps: 39.2, sigma: 1.8, density: 1000}
  shell: {eps: 3.7}
geometry:
  - {material: shell, box: {from: [-90, -60, -wall], to: [90, 60, 0]}}
  - {name: phantom, material: liquid, box: {from: [-90, -60, 0], to: [90, 60, 60]}}
  - {material: pec, cylinder: {from: [-length/2, 0, -distance], to: [-gap/2, 0, -distance], radius: radius}}
  - {material: pec, cylinder: {from: [gap/2, 0, -distance], to: [length/2, 0, -distance], radius: radius}}
ports:
  - {name: feed, from: [-gap/2, 0, -distance], to: [gap/2, 0, -distance]}
outputs:
  sar: true
  planes: [{y: 0}, {z: 0}]
