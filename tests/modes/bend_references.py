"""Prints the exact indices of bent guides that guide_test.cpp expects. It needs mpmath."""

import mpmath as mp


def bent_slab(core, cladding, width, radius, wavelength, guess, magnetic):
    """Bessel functions inside and in the core, and an outgoing Hankel function outside."""
    k = 2 * mp.pi / wavelength

    def field(kind, order, index, r):
        x = k * index * r
        slope = (kind(order - 1, x) - kind(order + 1, x)) / 2
        return kind(order, x), slope * (1 / index if magnetic else index)

    def mismatch(effective):
        order = effective * k * radius

        def mixture(kind, r):
            value, slope = field(kind, order, cladding, r)
            j, y = (field(own, order, core, r) for own in (mp.besselj, mp.bessely))
            return j[1] - j[0] * slope / value, y[1] - y[0] * slope / value

        inner, outer = mixture(mp.besselj, radius - width / 2), mixture(mp.hankel2, radius + width / 2)
        return inner[0] * outer[1] - inner[1] * outer[0]

    return mp.findroot(mismatch, (mp.mpc(guess, -1e-4), mp.mpc(guess + 1e-3, -1e-4)), tol=1e-24)


def disc(core, cladding, radius, wavelength, guess):
    """The first TE mode along its rim."""
    size = 2 * mp.pi / wavelength * radius

    def admittance(kind, order, index):
        x = index * size
        return index * (kind(order - 1, x) - kind(order + 1, x)) / kind(order, x)

    def mismatch(order):
        return admittance(mp.besselj, order, core) - admittance(mp.hankel2, order, cladding)

    return mp.findroot(mismatch, (mp.mpc(guess * size, -0.01), mp.mpc(guess * size + 0.1, -0.01))) / size


def bent_pipe(width, radius, wavelength, guess):
    """TE10 of a metal guide that is bent in the plane of H."""
    k = 2 * mp.pi / wavelength
    a, b = k * (radius - width / 2), k * (radius + width / 2)

    def cross(order):
        return mp.besselj(order, a) * mp.bessely(order, b) - mp.besselj(order, b) * mp.bessely(order, a)

    return mp.findroot(cross, guess * k * radius) / (k * radius)


mp.mp.dps = 30
for radius in (2, 4, 8):
    for magnetic, guess in ((False, 1.83), (True, 1.76)):
        index = bent_slab(mp.mpf(2), mp.mpf("1.444"), 0.6, radius, mp.mpf("1.55"), guess, magnetic)
        print("slab", radius, "TM" if magnetic else "TE", mp.nstr(index, 7))
print("weak slab", mp.nstr(bent_slab(mp.mpf("1.7"), mp.mpf("1.6"), 1, 50, mp.mpf("1.3"), 1.68, False), 7))
print("disc", mp.nstr(disc(2, mp.mpf("1.444"), 4, mp.mpf("1.55"), 1.72), 7))
print("WR-90", mp.nstr(bent_pipe(22.86, 20, 29.9792458, 0.75), 7))
