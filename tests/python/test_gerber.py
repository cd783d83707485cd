import cmath
import json
import math
import shutil
import zipfile

import oth
import pytest
import shapely
from gerber_files import copper, core, drill, flash, gerber, job, line, microstrip, rectangle, region, write, xy
from oth.importers.board.gerber import read_image
from oth.importers.cli import main
from pytest import approx


@pytest.fixture
def board(tmp_path, run_import):
    def run(*arguments, changes=None):
        shutil.rmtree(tmp_path / "b", ignore_errors=True)
        files = {name: text for name, text in (microstrip() | (changes or {})).items() if text is not None}
        return run_import("gerber", write(tmp_path / "b", files), *arguments)

    return run


def edited(name, old, new):
    assert old in microstrip()[name]
    return {name: microstrip()[name].replace(old, new)}


def test_a_kicad_board_keeps_its_sizes_and_its_stack_up(board):
    result = board("--port", "in=J1.1", "--port", "12,3.2", "--frequency", "1GHz", "2 GHz", "--load", "R1=2.2pF")
    deck = result.deck
    assert deck["frequency"] == {"from": "1GHz", "to": "2 GHz", "points": 401}
    assert deck["materials"]["laminate"] == {"eps": 4.4, "tan_delta": 0}
    assert result.bodies("core")[0]["box"] == {"from": [0, 0, -0.8], "to": [20, 10, 0]}
    assert result.bodies("mask")[0]["box"] == {"from": [5, 0, 0], "to": [20, 10, 0.02]}
    assert result.bodies("F.Cu")[0]["box"] == {"from": [1.25, 2.25, 0], "to": [18.75, 3.75, 0]}
    assert result.bodies("vias")[0]["cylinder"] == {"from": [10.5, 8, -0.8], "to": [10.5, 8, 0], "radius": 0.2}
    assert deck["ports"] == [
        {"name": name, "from": [x, 2.25, -0.8], "to": [x, 3.75, 0], "direction": "+z", "impedance": 50}
        for name, x in (("in", 2), ("port2", 12))
    ]
    assert deck["loads"] == [
        {"name": "R1", "from": [9.3, 7.8, 0], "to": [9.7, 8.2, 0], "direction": "+x", "c": "2.2 pF"}
    ]
    assert "Assumed a permittivity of 3.3 for mask" in result.messages
    assert "Left out components, so their pads are open: J1, J2." in result.messages


SLANT = (3 + 1) / math.sqrt(2)


@pytest.mark.parametrize(
    ("commands", "area", "bounds"),
    [
        ("%ADD10C,2X1*%D10*X0Y0D03*", 0.75 * math.pi, (-1, -1, 1, 1)),
        ("%ADD10O,1X3*%D10*X0Y0D03*", 2 + math.pi / 4, (-0.5, -1.5, 0.5, 1.5)),
        ("%ADD10P,2X4X45*%D10*X0Y0D03*", 2, (-(0.5**0.5), -(0.5**0.5), 0.5**0.5, 0.5**0.5)),
        ("%AMBAR*21,1,$1,$2,0,0,$3*%%ADD10BAR,3X1X45*%D10*X0Y0D03*", 3, (-SLANT / 2, -SLANT / 2, SLANT / 2, SLANT / 2)),
        ("%AMBAR*20,1,1,0,0,2,0,90*%%ADD10BAR*%D10*X0Y0D03*", 2, (-0.5, 0, 0.5, 2)),
        ("%AMHEX*5,1,4,1,0,2,0*%%ADD10HEX*%D10*X1000000Y0D03*", 2, (1, -1, 3, 1)),
        ("%AMTRI*$2=$1x2*4,1,3,0,0,$2,0,0,$1,0,0,90*%%ADD10TRI,1*%D10*X0Y0D03*", 1, (-1, 0, 0, 2)),
        ("%AMHEAT*7,0,0,4,2,0.001,45*%%ADD10HEAT*%D10*X0Y0D03*", 3 * math.pi, (-2, -2, 2, 2)),
        ("%ADD10R,1X2*%D10*X0Y0D02*X3000000Y0D01*", 8, (-0.5, -1, 3.5, 1)),
        ("%ADD10C,1*%D10*G75*X2000000Y0D02*G3X-2000000Y0I-2000000J0D01*", 2.25 * math.pi, (-2.5, -0.5, 2.5, 2.5)),
        ("G75*G36*X1000000Y0D02*G02X1000000Y0I-1000000J0D01*G37*", math.pi, (-1, -1, 1, 1)),
        ("%ADD10R,4X4*%%ADD11R,2X2*%%ADD12R,1X1*%D10*X0Y0D03*%LPC*%D11*D03*%LPD*%D12*D03*", 13, (-2, -2, 2, 2)),
    ],
)
@pytest.mark.parametrize(("unit", "scale"), [("MM", 1), ("IN", 25.4)])
def test_shapes_have_the_area_and_extent_that_the_format_defines(commands, area, bounds, unit, scale):
    figure = read_image("a.gbr", f"%FSLAX46Y46*MO{unit}*%{commands}M02*", []).figure
    assert figure.area == approx(area * scale**2, rel=0.01)
    assert figure.bounds == approx([scale * end for end in bounds], abs=0.01)


def test_holes_slots_and_cut_outs_go_through_the_board(board):
    ring = [(0, 0), (20, 0), (20, 10), (0, 10), (0, 5), (4, 5), (4, 6), (6, 6), (6, 4), (4, 4), (4, 5), (0, 5), (0, 0)]
    result = board(
        changes={
            "b-B_Cu.gbr": gerber("Copper,L2,Bot", region(line(*ring))),
            "b-Edge_Cuts.gbr": gerber(
                "Profile,NP",
                "%ADD10C,0.1*%\nD10*",
                line((0, 0), (20, 0), (20, 10)),
                line((0.005, 0), (0, 10), (20, 10)),
                rectangle(14, 6, 15, 9),
            ),
            "b-NPTH.drl": drill("X101.0Y-71.0", function="NonPlated,1,2,NPTH"),
            "b-PTH.drl": drill("X110.5Y-72.0", "X112.0Y-79.0G85X114.0Y-79.0"),
        }
    )
    assert result.figure("core").area == approx(200 - 3 - 0.04 * math.pi, abs=0.01)
    assert result.figure("B.Cu").area == approx(200 - 4 - 3 - 0.04 * math.pi, abs=0.01)
    assert result.figure("slots").bounds == approx((11.8, 0.8, 14.2, 1.2))
    assert "left out 2.98 mm² of copper outside the outline" in result.messages


def test_a_blind_via_joins_only_its_layers_and_a_negative_is_inverted(board):
    plane = gerber("Copper,L2,Inr", "%TF.FilePolarity,Negative*%", region(rectangle(0, 0, 5, 10)))
    result = board(
        "--port",
        "J1.1",
        "--port",
        "J2.1",
        changes={
            "b-In1_Cu.gbr": plane,
            "b-PTH.drl": drill("X110.5Y-72.0", function="Plated,1,2,Blind"),
            "b-job.gbrjob": job(copper("F.Cu"), core(0.1), core(0.2, 3), copper("In1.Cu"), core(1), copper("B.Cu")),
            **edited("b-B_Cu.gbr", "L2", "L3"),
        },
    )
    assert result.figure("In1.Cu").bounds == (5, 0, 20, 10)
    assert result.bodies("vias")[0]["cylinder"]["from"][2] == approx(-0.3)
    assert [port["from"][2] for port in result.deck["ports"]] == approx([-1.3, -0.3])


def test_a_plane_from_altium_is_a_negative(board):
    plane = "\n".join(gerber("", region(rectangle(0, 0, 5, 10))).splitlines()[1:])
    result = board("--layer", "b.GP1=bottom", changes={"b-B_Cu.gbr": None, "b.GP1": plane})
    assert result.figure("B.Cu").bounds == (5, 0, 20, 10) and "b.GP1 is a negative" in result.messages


def test_gerber2ems_counts_from_the_corner_and_chooses_the_layers(tmp_path, run_import):
    files = {f"fab/{name}": text for name, text in microstrip().items() if "job" not in name}
    sheet = {"type": "copper", "thickness": 0.018}
    layers = [
        sheet | {"name": "F.Cu"},
        {"name": "d", "type": "core", "thickness": 0.2, "epsilon": 3},
        sheet | {"name": "In1.Cu"},
    ]
    port = {"width": 1000, "length": 1000, "impedance": 75, "layer": 0, "plane": 1}
    files |= {
        "fab/b-In1_Cu.gbr": files["fab/b-B_Cu.gbr"].replace("Bot", "Inr"),
        "fab/b-PTH.drl": drill("X10.5Y8.0"),
        "fab/stackup.json": json.dumps({"layers": layers}),
        "fab/b-top-pos.csv": "Ref,Val,Package,PosX,PosY,Rot,Side\nSP2,P,P,19.5,3,90,top\nSP1,P,P,3,3,-90,top\n",
        "simulation.json": json.dumps({"frequency": {"start": 2e8, "stop": 6e9}, "ports": [port, port], "grid": {}}),
    }
    folder = write(tmp_path / "b", files)
    result = run_import("gerber", folder)
    assert [(p["name"], p["from"], p["to"], p["impedance"]) for p in result.deck["ports"]] == [
        ("SP1", [3, 2.5, -0.2], [3, 3.5, 0], 75),
        ("SP2", [19.5, 2.5, -0.2], [19.5, 3.5, 0], 75),
    ]
    assert result.deck["frequency"]["from"] == "0.2 GHz"
    assert result.bodies("vias")[0]["cylinder"]["to"] == [10.5, 8, 0]
    assert result.figure("F.Cu").bounds[2] == 19.5
    assert "not in the stack-up: b-B_Cu.gbr" in result.messages and "did not use grid" in result.messages
    geometry = result.deck["geometry"]
    assert run_import("gerber", folder / "fab").deck["geometry"] == geometry


def test_nets_and_regions_are_cut_out(board):
    result = board("--nets", "RF", "--margin", 5, "--port", "J1.1")
    assert result.figure("core").bounds == (0, 0, 20, 8.75)
    assert not result.figure("F.Cu").intersects(shapely.Point(9, 8))
    assert len(result.bodies("vias")) == 1 and "left out BIAS" in result.messages

    result = board("--region", 0, 0, 8, 6)
    assert (result.figure("B.Cu").bounds, result.figure("F.Cu").area) == ((0, 0, 8, 6), 6.75 * 1.5)
    assert not result.bodies("vias") and "no port" in result.messages


def test_the_port_of_a_pin_through_the_board_bridges_its_clearance(board):
    plane = gerber(
        "Copper,L2,Bot",
        "%ADD10R,2X2*%\n%ADD11R,1X1*%",
        region(rectangle(0, 0, 20, 10)),
        "%LPC*%\nD10*",
        flash(2, 3),
        "%LPD*%\nD11*",
        flash(2, 3, "J1,1"),
    )
    port = board("--port", "J1.1", changes={"b-B_Cu.gbr": plane, "b-PTH.drl": drill("X102.0Y-77.0")}).deck["ports"][0]
    assert (port["from"], port["to"]) == ([1, 3, -0.8], [1.5, 3, -0.8])


def test_a_gap_that_cannot_be_etched_is_closed_with_a_note(board):
    split = {"b-B_Cu.gbr": gerber("Copper,L2,Bot", region(rectangle(0, 0, 9.99, 10)), region(rectangle(10, 0, 20, 10)))}
    result = board(changes=split)
    assert [list(body)[-1] for body in result.bodies("B.Cu")] == [
        "box"
    ] and "closed gaps under 35 um" in result.messages
    assert len(board("--min-gap", 0, changes=split).bodies("B.Cu")) == 2


def test_files_are_read_as_other_tools_and_systems_save_them(board, tmp_path, run_import):
    expected = board("--port", "J1.1").deck["geometry"]
    windows = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in microstrip().items()}
    assert board("--port", "J1.1", changes=windows).deck["geometry"] == expected
    unicode = {"b-job.gbrjob": microstrip()["b-job.gbrjob"].encode("utf-16")}
    assert board(changes=unicode).deck["geometry"] == expected
    one_line = {name: text.replace("\n", "") for name, text in microstrip().items() if "gbr" in name}
    assert board(changes=one_line).deck["geometry"] == expected
    commented = edited("b-F_Cu.gbr", "%TO.P,J1,1*%", "G04 #@! TO.P,J1,1*")
    assert board("--port", "J1.1", changes=commented).deck["geometry"] == expected
    digits = (
        "M48\n; FORMAT={3:3/ absolute / metric / suppress leading zeros}\nMETRIC,TZ\nT1C0.4\n%\nT1\nX110500Y-72000\nM30"
    )
    assert board(changes={"b-PTH.drl": digits}).deck["geometry"] == expected
    as_gerber = gerber("Plated,1,2,PTH", "%ADD10C,0.4*%\nD10*", flash(10.5, 8))
    assert board(changes={"b-PTH.drl": None, "b-PTH-drl.gbr": as_gerber}).deck["geometry"] == expected

    endings = {"b-F_Cu.gbr": "B.GTL", "b-B_Cu.gbr": "B.GBL", "b-F_Mask.gbr": "B.GTS", "b-Edge_Cuts.gbr": "B.GKO"}
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for name, text in microstrip().items():
            archive.writestr("out/" + endings.get(name, name), text.partition("\n")[2] if name in endings else text)
    assert run_import("gerber", tmp_path / "b.zip").deck["geometry"] == expected


@pytest.mark.parametrize(
    ("arguments", "changes", "words"),
    [
        ([], {"b-B_Cu.gbr": None}, "copper layer B.Cu, but there is no Gerber file"),
        ([], {"b-Edge_Cuts.gbr": None}, "outline (Edge.Cuts) is missing"),
        ([], {"b-PTH.drl": None}, "drill file is missing"),
        ([], {"b-job.gbrjob": None}, "has no stack-up"),
        ([], {"b-job.gbrjob": microstrip()["b-job.gbrjob"][:90]}, "b-job.gbrjob:1: this is not JSON"),
        ([], edited("b-job.gbrjob", '"4.4"', "null"), "no permittivity for core"),
        ([], {"b-F_Cu.gbr": microstrip()["b-F_Cu.gbr"][:300]}, "b-F_Cu.gbr is cut short"),
        ([], {"b-F_Cu.gbr": ""}, "b-F_Cu.gbr is cut short"),
        ([], edited("b-PTH.drl", "M30", ""), "b-PTH.drl is cut short"),
        ([], edited("b-F_Cu.gbr", "%MOMM*%", ""), "b-F_Cu.gbr does not give its units"),
        ([], edited("b-F_Cu.gbr", "%MOMM*%", "G70*%MOMM*%"), "b-F_Cu.gbr gives both millimetres"),
        ([], edited("b-B_Cu.gbr", "G37*", ""), "b-B_Cu.gbr has a region whose G36 and G37 do not match"),
        ([], edited("b-PTH.drl", "METRIC", ""), "b-PTH.drl does not give its units"),
        ([], edited("b-PTH.drl", "X110.5Y-72.0", "X1105Y-720"), "b-PTH.drl does not say where the decimal point is"),
        ([], edited("b-PTH.drl", "X110.5", "X310.5"), "holes of b-PTH.drl lie outside"),
        ([], edited("b-F_Cu.gbr", "G01*", "%SRX2Y1I30J0*%"), "b-F_Cu.gbr:5: 'SRX2Y1I30J0' is not supported"),
        ([], edited("b-F_Cu.gbr", "G01*", "Q7*"), 'b-F_Cu.gbr:5 "Q7": this is no Gerber command'),
        ([], edited("b-Edge_Cuts.gbr", f"{xy(0, 0)}D01*", ""), "b-Edge_Cuts.gbr: the outline is not closed"),
        ([], {"art.gbr": "%FSLAX46Y46*%%MOMM*%M02*"}, "art.gbr does not say which layer it is"),
        ([], {"old-F_Cu.gbr": microstrip()["b-F_Cu.gbr"]}, "are both the 'top' file"),
        (["--port", "a=5,6@F.Cu"], {}, "port a at (5, 6) is on no copper of F.Cu"),
        (["--port", "a=5,6"], {}, "port a at (5, 6) has no plane under it"),
        (["--port", "J1.2"], {}, "no such pad. There are J1.1"),
        (["--port", "J2.1", "--region", 0, 0, 8, 6], {}, "port J2.1 at (18, 3) is on no copper"),
        (["--nets", "CLK"], {}, "there is no net CLK"),
        (["--load", "R1=2k2"], {}, "write the value with its unit"),
        (["--frequency", "1", "6"], {}, "write it with its unit"),
    ],
)
def test_what_cannot_be_imported_is_named(board, arguments, changes, words):
    board(*arguments, changes=changes).refused(words)


def test_an_edited_deck_is_not_replaced(board, tmp_path):
    deck = board().path
    again = ["gerber", str(tmp_path / "b"), "-o", str(deck)]
    assert main(again) == 0
    deck.write_text(deck.read_text() + "boundary: mur\n")
    assert main(again) == 1 and deck.read_text().endswith("mur\n")
    assert main([*again, "--force"]) == 0 and "mur" not in deck.read_text()


@pytest.mark.filterwarnings("ignore::oth.DeckWarning")
def test_an_imported_line_has_the_delay_of_a_microstrip(board):
    hole = {"b-NPTH.drl": drill("X110.0Y-74.0", function="NonPlated,1,2,NPTH")}
    deck = board("--port", "J1.1", "--port", "J2.1", "--region", 0, 0, 20, 7, "--no-mask", changes=hole).path
    coarse = {"frequency": 1e9, "sweep": "direct", "accuracy": "off", "mesh.min_cell": 0.25, "pml.cells": 6}
    s21 = oth.solve(deck, set=coarse).s[0, 1, 0]
    # Hammerstad's formula for 1.5 mm on 0.8 mm, which is 50 ohm.
    effective = 2.7 + 1.7 / math.sqrt(1 + 12 * 0.8 / 1.5)
    assert abs(s21) > 0.99 and -cmath.phase(s21) == approx(2 * math.pi * 16 / 299.8 * math.sqrt(effective), rel=0.12)


def test_holes_keep_the_origin_of_the_gerber_files_where_it_fits(board):
    outline = gerber("Profile,NP", "%ADD10C,0.1*%\nD10*", rectangle(-101, 0, 20, 90))
    result = board(changes={"b-Edge_Cuts.gbr": outline, "b-PTH.drl": drill("X5.0Y5.0")})
    assert result.bodies("vias")[0]["cylinder"]["to"] == [6, 85, 0]
