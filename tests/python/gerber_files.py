"""Writes the files of small boards, as KiCad does."""

import json
from pathlib import Path

ORIGIN = (100, -80)
"""The lower left corner of every board, in the files."""


def xy(x, y):
    return f"X{round((x + ORIGIN[0]) * 1e6)}Y{round((y + ORIGIN[1]) * 1e6)}"


def gerber(function, *commands):
    head = [f"%TF.FileFunction,{function}*%", "%FSLAX46Y46*%", "%MOMM*%", "%LPD*%", "G01*"]
    return "\n".join([*head, *commands, "M02*", ""])


def line(*points):
    return "\n".join(f"{xy(*point)}D0{1 if n else 2}*" for n, point in enumerate(points))


def rectangle(x0, y0, x1, y1):
    return line((x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0))


def region(contour):
    return f"G36*\n{contour}\nG37*"


def flash(x, y, pad=None):
    return f"%TO.P,{pad}*%\n{xy(x, y)}D03*\n%TD.P*%" if pad else f"{xy(x, y)}D03*"


def drill(*lines, function="Plated,1,2,PTH"):
    return "\n".join(
        ["M48", f"; #@! TF.FileFunction,{function}", "METRIC", "T1C0.400", "%", "G90", "T1", *lines, "M30"]
    )


def job(*layers):
    return json.dumps({"MaterialStackup": [{"Type": "Legend"}, *layers]})


def copper(name):
    return {"Type": "Copper", "Name": name, "Thickness": 0.035}


def core(thickness, eps="4.4"):
    return {"Type": "Dielectric", "Name": "core", "Thickness": thickness, "DielectricConstant": eps, "LossTangent": "0"}


def microstrip():
    """20 x 10 mm. A line of 1.5 mm from J1 to J2, a second net with R1 in it, and a via to the ground."""
    return {
        "b-F_Cu.gbr": gerber(
            "Copper,L1,Top",
            "%ADD10C,1.5*%\n%ADD11R,1.5X1.5*%\n%ADD12R,0.6X0.8*%",
            "%TA.AperFunction,ViaPad*%\n%ADD13C,0.8*%\n%TD*%",
            "%TO.N,/RF*%\nD10*",
            line((2, 3), (18, 3)),
            "D11*",
            flash(2, 3, "J1,1"),
            flash(18, 3, "J2,1"),
            "%TO.N,BIAS*%\nD12*",
            flash(9, 8, "R1,1"),
            "%TO.N,GND*%",
            flash(10, 8, "R1,2"),
            "D13*",
            flash(10.5, 8),
        ),
        "b-B_Cu.gbr": gerber("Copper,L2,Bot", region(rectangle(0, 0, 20, 10))),
        "b-F_Mask.gbr": gerber("Soldermask,Top", region(rectangle(0, 0, 5, 10))),
        "b-Edge_Cuts.gbr": gerber("Profile,NP", "%ADD10C,0.1*%\nD10*", rectangle(0, 0, 20, 10)),
        "b-PTH.drl": drill("X110.5Y-72.0"),
        "b-job.gbrjob": job(
            {"Type": "SolderMask", "Name": "mask", "Thickness": 0.02}, copper("F.Cu"), core(0.8), copper("B.Cu")
        ),
    }


def write(folder: Path, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
