eigenmodes: {near: pi}
geometry:
  - material: pec
    prism: {axis: z, range: [0, 1], polygon: [[0, 0], [4, 0], [4, 4], [1, 3]], holes: [[[2, 1], [3, 1], [3, 2]]], sidewall: 85}
