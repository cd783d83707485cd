eigenmodes: {near: pi}
geometry:
  - material: pec
    union: [helix: {from: [0, 0, 0], to: [1, 0, 8], radius: 2, turns: 0.5, wire_radius: 0.1}, wire: {points: [[0, 0, 0], [1, 2, 3]], radius: 0.2}]
