# horn.stl is a shorted WR-90 guide, 25 mm long, that flares over 50 mm to 60 x 45 mm. Its walls are 1 mm thick.
title: Pyramidal horn from STL
units: mm
parameters: {floor: -5.08, probe: 5.8, at: -18}
frequency: 10 GHz
geometry:
  - {name: horn, material: pec, stl: {file: horn.stl}}
  - {name: probe, material: pec, wire: {points: [[0, floor, at], [0, floor + probe, at]], radius: 0.25}}
ports:
  - {name: feed, from: [0, floor, at], to: [0, floor + 0.5, at]}
outputs:
  far_field: true
  planes: [{x: 0}]
