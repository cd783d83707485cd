"""Reads a Touchstone file with scikit-rf, and compares it with a results.json and the ports' impedances.

check_touchstone.py FILE.sNp RESULTS.json IMPEDANCE...
"""

import json
import sys
from pathlib import Path

import numpy as np
import skrf

network = skrf.Network(sys.argv[1])
frequencies = json.loads(Path(sys.argv[2]).read_text())["frequencies"]
expected = np.array([frequency["s"] for frequency in frequencies]) @ [1, 1j]
impedances = [float(word) for word in sys.argv[3:]]

assert network.s.shape == expected.shape
np.testing.assert_allclose(network.f, [frequency["hz"] for frequency in frequencies], rtol=1e-12)
np.testing.assert_allclose(network.s, expected, rtol=0, atol=1e-11)
np.testing.assert_allclose(network.z0, [impedances] * len(frequencies))

if "mixed_s" in frequencies[0]:
    # It pairs the ports in their order, and lists the differential modes, the common ones, and the other ports.
    network.se2gmm(p=len(frequencies[0]["mixed_s"]["dd"]))
    for found, frequency in zip(network.s, frequencies, strict=True):
        blocks = [[np.array(frequency["mixed_s"][out + into]) @ [1, 1j] for into in "dcs"] for out in "dcs"]
        np.testing.assert_allclose(found, np.block(blocks), rtol=0, atol=1e-10)
