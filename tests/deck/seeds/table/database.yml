DATA:
  - type: formula 2
    wavelength_range: 0.5 3
    coefficients: 0.2 1.1 0.01
  - type: tabulated k
    data: |
        0.5 1e-6
        3 2e-6
