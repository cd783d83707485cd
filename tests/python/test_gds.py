import cmath
import math

import gdstk
import oth
import pytest
from pytest import approx

STACK = """\
wavelength: 1.55
materials: {si: {index: 3.476}, oxide: {index: 1.444}}
background: oxide
layers:
  - {name: core, layer: 1/0, z: [0, 220 nm], material: si}
"""


def guide(name="guide", scale=1.0):
    """A taper from 0.5 um at x = 0 to 0.8 um at x = 4."""
    corners = [(0, -0.25), (4, -0.4), (4, 0.4), (0, 0.25)]
    return gdstk.Cell(name).add(gdstk.Polygon(corners, layer=1).scale(scale))


def with_siepic_pins(cell, scale=1.0):
    for name, x, width, outward in (("opt1", 0, 0.5, -1), ("opt2", 4, 0.8, 1)):
        ends = [((x + step * outward) * scale, 0) for step in (-0.05, 0.05)]
        cell.add(gdstk.FlexPath(ends, width * scale, simple_path=True, layer=1, datatype=10))
        cell.add(gdstk.Label(name, (x * scale, 0), layer=1, texttype=10))
    return cell


@pytest.fixture
def chip(tmp_path, run_import):
    def run(cells, *arguments, stack=STACK, name="chip.gds", unit=1e-6, keep=None):
        library, path = gdstk.Library(unit=unit), tmp_path / name
        library.add(*cells)
        (library.write_oas if name.endswith("oas") else library.write_gds)(str(path))
        path.write_bytes(path.read_bytes()[:keep])
        (tmp_path / "stack.yaml").write_text(stack)
        return run_import("gds", path, "--stack", tmp_path / "stack.yaml", *arguments)

    return run


def assert_taper(result, names):
    first, second = result.deck["ports"]
    assert first == {
        "name": names[0],
        "type": "wave",
        "from": [-0.5, -1.25, 0.11],
        "to": [-0.5, 1.25, 1.22],
        "direction": "+x",
        "deembed": 0.5,
    }
    assert (second["name"], second["from"], second["direction"]) == (names[1], [4.5, -1.4, 0.11], "-x")
    assert result.deck["mesh"]["region"] == {"from": [-1, -1.4, 0.11], "to": [5, 1.4, 1.22]}
    assert result.figure("core").bounds == (-1, -0.4, 5, 0.4)
    assert result.figure("core").area == approx(0.5 + 4 * 0.65 + 0.8, rel=1e-4)


@pytest.mark.parametrize(("name", "unit"), [("chip.gds", 1e-6), ("chip.gds", 1e-9), ("chip.oas", 1e-6)])
def test_siepic_pins_become_ports_on_guides_that_reach_the_pml(chip, name, unit):
    scale = 1e-6 / unit
    assert_taper(chip([with_siepic_pins(guide(scale=scale), scale)], name=name, unit=unit), ["opt1", "opt2"])


def test_gdsfactory_markers_become_ports(chip):
    cell = guide().add(
        gdstk.rectangle((0, -0.25), (0.1, 0.25), layer=1, datatype=10), gdstk.Label("o1", (0, 0), layer=66)
    )
    cell.add(
        gdstk.Polygon([(4, -0.4), (4.4, 0), (4, 0.4)], layer=1, datatype=10), gdstk.Label("o2", (4.4, 0), layer=66)
    )
    assert_taper(chip([cell]), ["o1", "o2"])


@pytest.mark.filterwarnings("ignore:Saved file uses")
def test_gdsfactory_metadata_becomes_ports(chip):
    cell = guide()
    holder, reference = gdstk.rectangle((0, 0), (1, 1)), gdstk.Reference(cell)
    holder.set_gds_property(0, "META('kfactory:cross_section:a_500')={'layer_enclosure'=>'a','width'=>#500}")
    holder.set_gds_property(1, "META('kfactory:cross_section:a_800')={'layer_enclosure'=>'a','width'=>#800}")
    for n, (section, name, kind, where) in enumerate(
        [
            ("a_500", "o1", "optical", "'trans'=>[trans:r180 0,0]"),
            ("a_800", "o2", "optical", "'dcplx_trans'=>[dcplxtrans:m0 *1 4,0]"),
            ("a_800", "e1", "electrical", "'trans'=>[trans:r90 2000,0]"),
        ]
    ):
        fields = (
            f"'cross_section'=>'{section}','info'=>{{'cross_section'=>'strip'}},'name'=>'{name}','port_type'=>'{kind}'"
        )
        reference.set_gds_property(n, f"META('kfactory:ports:{n}')={{{fields},{where}}}")
    result = chip([cell, gdstk.Cell("$$$CONTEXT_INFO$$$").add(holder, reference)])
    assert_taper(result, ["o1", "o2"])
    assert "not optical: e1 (electrical)" in result.messages


def test_points_stand_in_for_pins(chip):
    assert_taper(chip([guide()], "--port", "a=0,0", "--port", "b=4,0.05"), ["a", "b"])


def test_joined_cells_keep_only_their_open_pins(chip):
    part = with_siepic_pins(guide())
    top = gdstk.Cell("top").add(
        gdstk.Reference(part, rotation=math.pi / 2), gdstk.Reference(part, (0, 8), -math.pi / 2)
    )
    result = chip([part, top])
    assert [(p["name"], p["from"][1], p["direction"]) for p in result.deck["ports"]] == [
        ("opt1_1", -0.5, "+y"),
        ("opt1_2", 8.5, "-y"),
    ]
    assert result.figure("core").area == approx(2 * (0.5 + 4 * 0.65), rel=4e-4)


def test_a_rib_and_a_ring_keep_every_layer(chip):
    cell = with_siepic_pins(guide()).add(
        gdstk.rectangle((0, -2), (4, 2), layer=3), gdstk.rectangle((0, 0), (1, 1), layer=68)
    )
    cell.add(gdstk.ellipse((2, 3), 2, inner_radius=1.5, tolerance=1e-4, layer=1))
    stack = (
        STACK
        + """\
  - {name: slab, layer: [3, 0], z: [0, 0.09], material: si}
  - {name: heater, layer: 47/0, z: [1, 1.1], material: pec}
  - {name: air, z: [0.8, inf], material: vacuum}
  - {name: wafer, z: [-inf, -2], material: si}
"""
    )
    result = chip([cell], "--pins", "opt2", stack=stack)
    assert result.figure("slab").bounds == (-1, -2, 5, 2)
    assert result.figure("core").area == approx(3.9 + math.pi * (4 - 2.25), rel=1e-3)
    assert result.bodies("air")[0]["layer"] == {"z": [0.8, "inf"]}
    assert "boundary" not in result.deck and len(result.deck["ports"]) == 1
    for words in ("nothing on 47/0 (heater)", "not in the stack: 68/0", "Left out wafer", "end in the PML: opt1"):
        assert words in result.messages


def test_neighbouring_ports_share_the_space_between_them(chip):
    part = with_siepic_pins(guide())
    ports = chip([part, gdstk.Cell("top").add(gdstk.Reference(part, rows=2, spacing=(0, 1.5)))]).deck["ports"]
    assert [(port["from"][1], port["to"][1]) for port in ports[:2]] == [(-1.25, 0.75), (0.75, 2.75)]


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ([], {"keep": 150}, "chip.gds is cut short"),
        ([], {"keep": -20, "name": "chip.oas"}, "chip.oas is cut short"),
        ([], {"keep": 0}, "neither a GDSII nor an OASIS file"),
        ([], {"stack": STACK.replace("1/0", "2/0")}, "nothing on the stack's layers: 2/0 (core). It has 1/0, 1/10"),
        ([], {"stack": STACK.replace("220 nm", "220 A")}, "unknown unit 'A'"),
        ([], {"stack": STACK.replace("material: si", "material: Si")}, "material 'Si', which is not under"),
        ([], {"stack": STACK + "margins: 2"}, "unknown key 'margins'"),
        ([], {"stack": STACK + "background: si"}, "'background' is repeated"),
        ([], {"stack": STACK + "pins: 1/11"}, "no optical pins, in its metadata or on layer 1/11"),
        (["--cell", "ring"], {}, "has no cell ring"),
        (["--pins", "opt3"], {}, "there is no pin opt3"),
        (["--port", "a=0,0", "--port", "a=4,0"], {}, "two ports are called a"),
        (["--port", "a=2,3"], {}, "port a at (2, 3) is not in the middle of the end of a guide"),
    ],
)
def test_what_cannot_be_imported_is_named(chip, arguments, options, words):
    chip([with_siepic_pins(guide())], *arguments, **options).refused(words)


def test_layouts_that_cannot_have_their_ports_are_refused(chip):
    part = with_siepic_pins(guide())
    chip([part, guide("other")]).refused("2 top cells. Choose one with --cell: guide, other")
    chip([gdstk.Cell("top").add(gdstk.Reference("lost"))]).refused("uses the cell lost, which is not in the file")
    chip([part, gdstk.Cell("top").add(gdstk.Reference(part, rotation=0.5))]).refused("does not face along x or y")
    chip([part.copy("blocked").add(gdstk.rectangle((6, -2), (7, 2), layer=1))]).refused("would meet core at (6.5, 0)")
    chip([with_siepic_pins(guide(scale=0.5))]).refused("the pin opt2 at (4, 0) is on none of the stack's layers")


@pytest.mark.parametrize(
    ("stack", "cells", "accuracy"),
    [
        (STACK, 16, 0.02),
        (STACK + "accuracy: 0.01", 16, 0.01),
        (STACK + "mesh: {cells_per_wavelength: 30}", 30, None),
        (STACK + "accuracy: off", None, None),
        (STACK.replace("220 nm", "2 um"), None, None),
    ],
)
def test_only_films_whose_mesh_is_checked_start_from_fewer_cells(chip, stack, cells, accuracy):
    deck = chip([with_siepic_pins(guide())], stack=stack).deck
    assert deck["mesh"].get("cells_per_wavelength") == cells
    assert (deck.get("accuracy") == accuracy) if accuracy else deck.get("accuracy") in (None, False, "off")


@pytest.mark.filterwarnings("ignore::oth.DeckWarning")
def test_an_imported_guide_has_the_phase_of_its_length_between_the_pins(chip):
    cell = gdstk.Cell("straight").add(gdstk.rectangle((0, -0.25), (0.6, 0.25), layer=1))
    stack = STACK + "margin: 0.6\naccuracy: off\nmesh: {cells_per_wavelength: 8}"
    results = oth.solve(chip([cell], "--port", "a=0,0", "--port", "b=0.6,0", stack=stack).path)
    index = results.data["frequencies"][0]["modes"][0]["index"][0]
    assert index == approx(2.445, rel=0.03)
    assert results.s[0, 1, 0] == approx(cmath.exp(-2j * math.pi * index * 0.6 / 1.55), abs=0.1)
