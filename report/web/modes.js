// The field of each wave port's mode over its rectangle. The data is written by port_modes.cpp.

function drawMode(draw, port, view, component, style) {
  const picture = fieldPicture(view, component, style);
  const {x, y} = view;
  const width = x.length - 1;
  // A mode has no feed to outshine it, so its peak is not clipped.
  const peak = largest(picture.values.map(Math.abs)) || 1;
  const limits = [picture.limits, [0, peak], [-peak, peak]][style];
  const map = {type: "heatmap", x, y, z: range(y.length - 1).map((row) => picture.values.slice(row * width, (row + 1) * width)),
               zmin: limits[0], zmax: limits[1], colorscale: colourScale(picture.colours),
               hovertemplate: "%{x:.4g}, %{y:.4g}: %{z:.4g}<extra></extra>",
               colorbar: {title: {text: picture.unit}, thickness: 12, outlinewidth: 0, exponentformat: "power"}};
  // Those of dielectrics, and then of metal.
  const outlines = port.outlines.map((ends, metal) => {
    const [along, up] = [0, 1].map((axis) =>
      range(ends.length / 4).flatMap((line) => [ends[4 * line + axis], ends[4 * line + 2 + axis], null]));
    return {x: along, y: up, mode: "lines", hoverinfo: "skip",
            line: {color: style === 2 ? "#14283c" : "#12c4e8", width: metal ? 3.5 : 1}};
  });
  const spanning = (axis, lines, more) => axisLayout(withUnit(AXES[port.axes[axis]], DATA.model.unit),
    {range: [lines[0], lines[lines.length - 1]], constrain: "domain", showgrid: false, zeroline: false, ...more});
  const slender = Math.abs(Math.log((x[width] - x[0]) / (y[y.length - 1] - y[0]))) > Math.log(12);
  return draw([map, ...outlines], {xaxis: spanning(0, x), yaxis: spanning(1, y, slender ? {} : {scaleanchor: "x"}),
                               showlegend: false, margin: {l: 56, r: 16, t: 16, b: 46}},
              `${port.name}: ${picture.name} for 1 W, index ${shortNumber(view.index)}, ${view.label}`);
}

SECTIONS.modes = (parent, ports) => {
  if (ports.length === 0) return null;
  const {views} = ports[0];
  const menus = {view: {label: "Frequency", options: views.map(({label}) => label), chosen: Math.floor(views.length / 2)},
                 component: {label: "Field", options: COMPONENTS.slice(0, 4)},
                 style: {label: "Show", options: FIELD_STYLES.slice(0, 3), chosen: 1}};
  const start = addControls(parent, menus, ({view, component, style}) => Promise.all(ports.map((port, index) =>
    drawMode(drawings[index], port, port.views[view], component, style))));
  const drawings = ports.map(() => addFigure(parent, "mode", ""));
  return start();
};
