eigenmodes: {near: 1 GHz, count: 2}
geometry:
  - material: pec
    transform: [rotate: {axis: x, angle: 30}]
    difference:
      - prism: {axis: z, range: [0, 1], polygon: [[0, 0], [4, 0], [4, 4]], holes: [[[2, 1], [3, 1], [3, 2]]], sidewall: 85}
      - trace: {z: [0, 2], width: 0.3, points: [[0, 0], [5, 0], [8, 3]], bend_radius: 1}
  - {material: pec, union: [box: {from: [0, 0, 0], to: [1, 2, 3]}, cylinder: {from: [0, 0, 0], to: [1, 1, 1], radius: [1, 0]}]}
