# A ceramic sphere in free space. Its first mode is a magnetic dipole, which has three copies.
title: Dielectric resonator
units: mm
eigenmodes: {near: 2.4 GHz}
materials:
  ceramic: {eps: 38}
geometry:
  - {name: sphere, material: ceramic, sphere: {center: [0, 0, 0], radius: 10}}
outputs:
  planes: [{z: 0}]
