"""The README's chart."""

import io
from collections.abc import Sequence

from suite.common import Record


def device_chart(runs: Sequence[Record]) -> str:
    """An SVG of each device's time from start to exit. Needs Matplotlib."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    ordered = sorted(runs, key=lambda run: -float(run["seconds"]))
    names = [f"{run['name']}, {run['points']} point{'s' * (run['points'] > 1)}" for run in ordered]
    figure = Figure(figsize=(8, 5.2), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [run["seconds"] for run in ordered], color=["#0b6bcb" if run["converged"] else "0.7" for run in ordered])
    axes.bar_label(bars, [f"{run['seconds']:.1f}" if run["converged"] else "not converged" for run in ordered], padding=3, size=9)
    axes.set(xscale="log", xlim=(0.3, None), xlabel=f"seconds from start to exit, on one {runs[0]['device']}")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "oth_cuda"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
