eigenmodes: {near: pi}
geometry:
  - material: pec
    intersection: [{box: {from: [0, 0, 0], to: [3, 2, 1]}, transform: [rotate: {axis: [0, 0, 1], angle: 30}]}, cylinder: {from: [0, 0, 0], to: [1, 1, 1], radius: [2, 1]}]
