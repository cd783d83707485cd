import numpy as np
import oth
import pytest
from pytest import approx

pytestmark = pytest.mark.filterwarnings("ignore:.*(cells per wavelength|coarse meshes)")
DEVICES = ["cpu", *["gpu"] * (oth.gpu_count() > 0)]


def lines(*positions, cells):
    return {"lines": positions, "cells": cells}


def box(material, low, high):
    return {"material": material, "box": {"from": low, "to": high}}


def wave_port(name, x, direction, low, high, **keys):
    return {"name": name, "type": "wave", "from": [x, *low], "to": [x, *high], "direction": direction} | keys


# Each is a deck, the box of its region, and the solves that a gradient of S adds.
OPEN_GUIDE = {
    "units": "um",
    "wavelength": 1.55,
    "materials": {"si": {"index": 3.48}},
    "mesh": {"x": lines(-0.4, 1, cells=[14]), "y": lines(-0.7, 0.7, cells=[14]), "z": lines(0, 0.1, 0.5, cells=[2, 3])},
    "boundary": {"zmin": "pmc"},
    "pml": {"cells": 4},
    "geometry": [box("si", [-1, -0.3, 0], [2, 0.3, 0.1])],
    "ports": [wave_port("a", -0.3, "+x", [-0.7, 0], [0.7, 0.5], deembed=0.2),
              wave_port("b", 0.9, "-x", [-0.7, 0], [0.7, 0.5], impedance=100)],
}, ([0, -0.4, 0], [0.55, 0.33, 0.1]), 1  # fmt: skip
CLOSED_GUIDE = {
    "units": "mm",
    "frequency": [9e9, 11e9],
    "materials": {"resin": {"eps": 6}},
    "mesh": {"x": lines(0, 30, cells=[20]), "y": lines(0, 22, cells=[8]), "z": lines(0, 10, cells=[4])},
    "boundary": {"y": "pec", "z": "pec"},
    "ports": [wave_port("a", 3, "+x", [0, 0], [22, 10]), wave_port("b", 27, "-x", [0, 0], [22, 10], deembed=4)],
}, ([12, 0, 0], [18, 11, 5]), 0  # fmt: skip
LUMPED = {
    "units": "mm",
    "frequency": 8e9,
    "materials": {"fr4": {"eps": 4.4, "tan_delta": 0.02}, "copper": {"sigma": 5.8e7}},
    "mesh": {"x": lines(-4, 12, cells=[16]), "y": lines(-5, 5, cells=[10]), "z": lines(0, 1, 6, cells=[2, 4])},
    "boundary": {"xmin": "mur", "xmax": "pmc", "y": "pec", "z": "pec"},
    "geometry": [box("fr4", [-2, -3, 0], [10, 3, 1]), box("copper", [0, -1, 1], [8, 1, 1])],
    "ports": [{"name": "a", "from": [0, -1, 0], "to": [0, 1, 1], "direction": "+z"},
              {"name": "b", "from": [8, 0, 0], "to": [8, 0, 1], "impedance": 75}],
}, ([0, -2, 0], [6, 2, 1]), 0  # fmt: skip
MIXED = (
    CLOSED_GUIDE[0] | {"ports": [CLOSED_GUIDE[0]["ports"][0], {"name": "b", "from": [21, 11, 0], "to": [21, 11, 10]}]},
    CLOSED_GUIDE[1],
    0,
)
FLOQUET = {
    "units": "um",
    "wavelength": 1,
    "materials": {"glass": {"eps": 2.25}, "core": {"eps": 6}},
    "mesh": {"x": lines(0, 1.2, cells=[16]), "y": lines(0, 0.3, cells=[4]), "z": lines(-0.4, 0.7, cells=[22])},
    "boundary": {"x": "periodic", "y": "periodic"},
    "geometry": [{"material": "glass", "layer": {"z": [-np.inf, 0]}}],
    "plane_wave": {"from": {"theta": 25, "phi": 20}, "polarization": "rhcp"},
    "outputs": {"orders": {"reference": [0, 0.3]}},
}, ([0, 0, 0], [1.2, 0.3, 0.3])  # fmt: skip
SHAPE = (2, 3, 4)


def random_eps(seed=1):
    random = np.random.default_rng(seed)
    return random.uniform(2, 6, SHAPE) - 0.1j * random.random(SHAPE)


def assert_gradients(design, outputs):
    """Along a random direction and for one voxel, at the deck's usual tolerance."""
    eps, voxel = random_eps(), np.zeros(SHAPE)
    voxel[1, 1, 2] = 1
    jacobians = np.stack([design.jacobian(eps, output) for output in outputs], axis=1)
    for direction in (random_eps(2) - 4, voxel):
        step = 1e-3 * direction
        difference = (design.values(eps + step, outputs) - design.values(eps - step, outputs)) / 2
        assert (jacobians * step).sum(axis=(2, 3, 4)) == approx(difference, rel=1e-4, abs=0)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("deck", "region", "adjoints"), [OPEN_GUIDE, CLOSED_GUIDE, LUMPED, MIXED], ids=["open", "closed", "lumped", "mixed"]
)
def test_gradients_of_s_agree_with_central_differences(deck, region, adjoints, device):
    design = oth.Design(deck, region, SHAPE, device)
    design.s(random_eps())
    assert design.solves == 2 * len(design.hz)
    assert design.jacobian(random_eps(), out=1, source=0).shape == (len(design.hz), *SHAPE)
    assert design.solves == (2 + adjoints) * len(design.hz)
    assert_gradients(design, [oth.S(1, 0), oth.S("b", "b")])


def test_the_adjoint_solve_agrees_with_reciprocity():
    jacobians = [
        oth.Design(*MIXED[:2], SHAPE, reciprocity=own).jacobian(random_eps(), "b", "a") for own in (True, False)
    ]
    assert jacobians[0] == approx(jacobians[1], abs=1e-5 * abs(jacobians[0]).max())


@pytest.mark.parametrize("device", DEVICES)
def test_gradients_in_a_floquet_cell_agree_with_central_differences(device):
    outputs = [oth.Order(1, 0), oth.Order(0, 0, "reflected", "e_phi"), oth.Probe([0.01, 0.29, 0.5], "Hy")]
    assert_gradients(oth.Design(*FLOQUET, SHAPE, device), outputs)


def test_gradients_of_ports_in_a_floquet_cell_agree_with_central_differences():
    wires = [{"material": "pec", "wire": {"points": [[x, 0.15, 0.35], [x, 0.15, 0.6]]}} for x in (0.3, 0.75)]
    ports = [{"name": f"p{x}", "from": [x, 0.15, 0.45], "to": [x, 0.15, 0.5]} for x in (0.3, 0.75)]
    deck = FLOQUET[0] | {"geometry": wires, "ports": ports}
    assert_gradients(oth.Design(deck, FLOQUET[1], SHAPE), [oth.S(1, 0), oth.Probe([0.5, 0.1, 0.1], "Ez", 1)])


def test_a_weighted_sum_takes_one_solve_for_each_source():
    design, eps = oth.Design(*FLOQUET, SHAPE), random_eps()
    outputs, weights = [oth.Order(1, 0), oth.Order(0, 0), oth.Probe([0.5, 0.1, 0.1], "Ex")], [2, 1j, -0.5]
    gradient = design.gradient(eps, outputs, weights)
    assert design.solves == 2
    expected = sum(weight * design.jacobian(eps, output)[0] for output, weight in zip(outputs, weights))
    assert gradient == approx(expected, abs=1e-4 * abs(expected).max())


def test_a_uniform_region_is_the_same_as_a_body():
    deck, region, _ = LUMPED
    body = deck | {"materials": deck["materials"] | {"own": {"eps": 2.5 - 0.3j}}}
    body["geometry"] = [*deck["geometry"], box("own", *region)]
    assert oth.Design(deck, region, SHAPE).s(np.full(SHAPE, 2.5 - 0.3j)) == approx(oth.solve(body).s, abs=3e-4)


def test_voxels_lie_where_the_deck_puts_them_and_orders_carry_the_power(tmp_path):
    design, eps = oth.Design(*FLOQUET, (2, 2, 4)), random_eps().real[:, :2]
    orders = oth.solve(design.deck(eps, tmp_path / "eps.h5")).data["frequencies"][0]["solves"][0]["orders"]
    parts = ("e_phi", "theta", "phi")
    values = design.values(eps, [oth.Order(o["m"], o["n"], o["side"], part) for o in orders for part in parts])
    e_phi, theta, phi = values.reshape(-1, 3).T
    assert e_phi == approx([complex(*order["e_phi"]) for order in orders], abs=1e-5)
    assert abs(theta) ** 2 + abs(phi) ** 2 == approx([order["power"] for order in orders], abs=1e-5)


def test_the_deck_of_a_design_keeps_its_outputs(tmp_path):
    design = oth.Design(CLOSED_GUIDE[0] | {"outputs": {"planes": [{"z": 5}]}}, CLOSED_GUIDE[1], SHAPE)
    assert oth.solve(design.deck(random_eps(), tmp_path / "eps.h5")).fields("plane_1").z.item() == approx(5e-3)


def test_each_solve_starts_from_the_last():
    design = oth.Design(*OPEN_GUIDE[:2], SHAPE, set={"solver.tolerance": 1e-3})
    design.jacobian(random_eps(), 1)
    first = design.iterations
    design.jacobian(random_eps() + 0.01, 1)
    assert design.solves == 6 and design.iterations - first < 0.85 * first


def test_misuse_is_refused():
    deck, region, _ = CLOSED_GUIDE
    with pytest.raises(oth.DeckError, match="reaches port 'a'"):
        oth.Design(deck, ([4, 0, 0], [9, 5, 5]), SHAPE)
    with pytest.raises(oth.DeckError, match="reaches ymax"):
        oth.Design(deck, ([9, 0, 0], [12, 25, 5]), SHAPE)
    with pytest.raises(oth.DeckError, match="too small to change any edge"):
        oth.Design(deck, ([12.1, 3, 3], [12.11, 3.01, 3.01]), SHAPE)
    design = oth.Design(deck, region, SHAPE)
    for words, call in {
        "has the shape": lambda: design.s(np.ones(SHAPE[::-1])),
        "must be finite": lambda: design.s(np.full(SHAPE, np.nan)),
        "no port 2": lambda: design.jacobian(random_eps(), 2),
        "need a plane wave": lambda: design.jacobian(random_eps(), oth.Order(0, 0)),
        "outside the mesh": lambda: design.jacobian(random_eps(), oth.Probe([40, 0, 0], "Ex")),
        r"\(3, 0\) is cut off": lambda: oth.Design(*FLOQUET, SHAPE).jacobian(random_eps(), oth.Order(3, 0)),
    }.items():
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(oth.NotConverged):
        oth.Design(deck, region, SHAPE, set={"solver.max_iterations": 1}).s(random_eps())
    with pytest.warns(oth.DeckWarning, match="eps_max is 6"):
        design.s(np.full(SHAPE, 12))
    with pytest.warns(oth.DeckWarning, match="has gain"):
        design.s(np.full(SHAPE, 4 + 0.1j))


def expected_slope(design, eps, direction):
    def objective(own):
        return (abs(design.s(own)[:, 1, 0] - 1j) ** 2).sum()

    return (objective(eps + 1e-3 * direction) - objective(eps - 1e-3 * direction)) / 2e-3


@pytest.mark.parametrize("part", [np.real, np.array])
def test_jax_differentiates_a_design(part):
    jax = pytest.importorskip("jax")
    from oth.jax import function

    design, eps, direction = oth.Design(*CLOSED_GUIDE[:2], SHAPE), part(random_eps()), part(10 * random_eps(2) - 40)
    s21 = function(design, [oth.S(1, 0)])
    gradient = jax.jit(jax.grad(lambda own: (abs(s21(own) - 1j) ** 2).sum()))(eps)
    assert (np.array(gradient) * direction).sum().real == approx(expected_slope(design, eps, direction), rel=1e-4)


@pytest.mark.parametrize("part", [np.real, np.array])
def test_pytorch_differentiates_a_design(part):
    torch = pytest.importorskip("torch")
    from oth.torch import function

    design, eps, direction = oth.Design(*CLOSED_GUIDE[:2], SHAPE), part(random_eps()), part(10 * random_eps(2) - 40)
    leaf = torch.tensor(eps, requires_grad=True)
    (abs(function(design, [oth.S(1, 0)])(leaf) - 1j) ** 2).sum().backward()
    assert (leaf.grad.numpy().conj() * direction).sum().real == approx(expected_slope(design, eps, direction), rel=1e-4)
