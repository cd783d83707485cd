#set geometry.rod.material=b
rules: openfdtd
parameters: {h: 2*r, r: 1}
study: {r: [1, 2 cm]}
wavelength: [1, 2]
materials:
  a: &a {eps: 2}
  b: {<<: [*a], sigma: 1}
geometry:
  - name: rod
    material: a
    cylinder: {from: &o [0, 0, 0], to: [0, 0, h], radius: [r, 0]}
feeds: [{axis: z, at: *o, voltage: 2, phase: 9, delay: 1 ns}]
feed_resistance: 5
outputs: {points: [{axis: x, at: *o}], propagation: -y, text_files: yes, far_direction: {theta: 1, phi: 2}}
