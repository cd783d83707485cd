eigenmodes: {near: pi}
geometry:
  - material: pec
    difference: [box: {from: [0, 0, 0], to: [3, 2, 1]}, prism: {axis: z, range: [0, 2], polygon: [[0, 0], [2, 1], [1, 2]]}, sphere: {center: [3, 2, 1], radius: 1}]
