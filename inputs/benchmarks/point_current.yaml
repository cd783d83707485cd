# The field is even about the centre, so the probes must agree. The second lies past index 2^31.
title: Point current among 2^31 unknowns
units: m
parameters:
  half: 448  # In cells.
wavelength: 40 m
boundary: mur
mesh:
  x: &axis {lines: [-half, half], cells: [2*half]}
  y: *axis
  z: *axis
currents:
  - {at: [0, 0, 0], moment: [1, 1, 1]}
outputs:
  probes: [[1 - half, 2 - half, 3 - half], [half - 1, half - 2, half - 3]]
