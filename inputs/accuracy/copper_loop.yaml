# A small loop of copper wire.
units: mm
frequency: 300 MHz
materials: {cu: {sigma: 5.8e7}}
geometry: [{material: cu, wire: {points: [[10, 1, 0], [10, 10, 0], [-10, 10, 0], [-10, -10, 0], [10, -10, 0], [10, -1, 0]], radius: 0.2}}]
ports: [{from: [10, -1, 0], to: [10, 1, 0]}]
outputs: {far_field: {theta: 90, phi: [0, 90]}}
