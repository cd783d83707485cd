# A pillbox in a block of copper. Its first mode is TM010, at 5.737 GHz with a Q of 13,750.
title: Cylindrical cavity
units: mm
parameters: {radius: 20, height: 30}
eigenmodes: {near: 6 GHz, count: 5}
materials:
  copper: {sigma: 58 MS/m}
boundary: pec
geometry:
  - {name: block, material: copper, box: {from: [-radius - 2, -radius - 2, -2], to: [radius + 2, radius + 2, height + 2]}}
  - {name: hollow, material: vacuum, cylinder: {from: [0, 0, 0], to: [0, 0, height], radius: radius}}
outputs:
  planes: [{z: height/2}, {y: 0}]
