eigenmodes: {near: pi}
geometry:
  - material: pec
    trace: {z: [0, 0.1], width: 0.3, points: [[0, 0], [5, 0], [8, 3], [2, 3]], bend_radius: 1, sidewall: 80}
