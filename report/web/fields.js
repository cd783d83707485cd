// Near fields on planes, with the outlines of the bodies, and along lines.

const COMPONENTS = ["E", "Ex", "Ey", "Ez", "H", "Hx", "Hy", "Hz"];
const SAR = COMPONENTS.length;
const FIELD_STYLES = ["magnitude in dB", "magnitude", "real part", "phase"];
const HEAT = ["#000004", "#2c115f", "#721f81", "#b73779", "#f1605d", "#feb078", "#fcfdbf"];
const SIGNED = ["#1c4e9c", "#7fb2dd", "#f7f7f7", "#f0997a", "#b2182b"];
const CYCLIC = ["#2b1a3d", "#5a7cc0", "#ebe4ea", "#bd6450", "#2b1a3d"];

const colourScale = (colours) => colours.map((colour, index) => [index / (colours.length - 1), colour]);

// It is a power, so it has no phase. Outside tissue the picture is left empty.
function sarPicture(values, style) {
  const top = largest(values) || 1;
  const shown = (convert) => values.map((value) => (value > 0 ? convert(value) : null));
  const decibels = (value) => 10 * Math.log10(value);
  return style === 0 ? {values: shown(decibels), limits: [decibels(top) - 30, decibels(top)], colours: HEAT, name: "SAR", unit: "dB W/kg"}
                     : {values: shown((value) => value), limits: [0, top], colours: HEAT, name: "SAR", unit: "W/kg"};
}

// The values of one component in one style, with their colours. A whole vector has no real part or phase, so
// its strongest component stands in.
function fieldPicture(view, component, style) {
  if (component === SAR) return sarPicture(view.SAR, style);
  const field = component < 4 ? "E" : "H";
  const unit = component < 4 ? "V/m" : "A/m";
  const {scale, roots} = view[field];
  const part = (node, axis, imaginary) => {
    const root = roots[6 * node + 2 * axis + imaginary] / 9999;
    return scale * root * Math.abs(root);
  };
  const nodes = range(roots.length / 6);
  const power = (node, axis) => part(node, axis, 0) ** 2 + part(node, axis, 1) ** 2;
  let axes = component % 4 === 0 ? range(3) : [(component % 4) - 1];
  if (style >= 2) {
    const sums = axes.map((axis) => nodes.reduce((sum, node) => sum + power(node, axis), 0));
    axes = [axes[Math.max(sums.indexOf(largest(sums)), 0)]];
  }
  const name = field + (axes.length === 1 ? AXES[axes[0]] : "");
  const magnitudes = nodes.map((node) => Math.sqrt(axes.reduce((sum, axis) => sum + power(node, axis), 0)));
  // A feed or a sharp edge would leave the rest of a linear scale dark.
  const sorted = Float64Array.from(magnitudes).sort();
  const bright = sorted[Math.floor(0.995 * (sorted.length - 1))] || scale;
  if (style === 0) {
    const top = 20 * Math.log10(largest(magnitudes) || scale);
    const floor = Math.min(Math.max(20 * Math.log10(sorted[Math.floor(0.1 * sorted.length)]), top - 60), top - 20);
    return {values: magnitudes.map((value) => Math.max(20 * Math.log10(value), top - 160)), limits: [floor, top],
            colours: HEAT, name: `|${name}|`, unit: `dB ${unit}`};
  }
  if (style === 1) return {values: magnitudes, limits: [0, bright], colours: HEAT, name: `|${name}|`, unit};
  if (style === 2) {
    return {values: nodes.map((node) => part(node, axes[0], 0)), limits: [-bright, bright], colours: SIGNED,
            name: `Re ${name}`, unit};
  }
  return {values: nodes.map((node) => Math.atan2(part(node, axes[0], 1), part(node, axes[0], 0)) / RADIAN),
          limits: [-180, 180], colours: CYCLIC, name: `Phase of ${name}`, unit: "°"};
}

// Where the bodies meet a plane, and, to be dotted, the sheets and wires that lie parallel to it.
function outlinesOn(normal, plane) {
  const cut = [];
  const beside = [];
  for (const {faces, wires, metal} of materialsToDraw()) {
    const meets = (extent) => extent[normal] <= plane && plane <= extent[normal + 3];
    const parallel = faces.filter((face) => normalOf(face) === normal);
    cut.push(faces.filter((face) => normalOf(face) !== normal && meets(face) && !isCut(face)), wires.filter(meets),
             rimsOf(parallel.filter(meets)));
    if (metal && faces.length + wires.length < 400) {
      beside.push(rimsOf(parallel.filter((face) => !meets(face))), wires.filter((wire) => !meets(wire)));
    }
  }
  const height = DATA.model.lines[normal][plane];
  const inPlane = (ends) => (ends[0][normal] - height) * (ends[1][normal] - height) <= 0;
  const thin = DATA.model.thin_wires;
  return [[...cut.flat().map(endsOf), ...thin.filter(inPlane)],
          [...beside.flat().map(endsOf), ...thin.filter((ends) => !inPlane(ends))]];
}

function drawField(draw, region, view, component, style) {
  const {lines, unit} = DATA.model;
  const [u, v] = region.axes;
  const normal = 3 - u - v;
  const [x, y] = [[u, region.columns], [v, region.rows]].map(([axis, kept]) =>
    kept.map((index) => lines[axis][region.corner[axis] + index]));
  const picture = fieldPicture(view, component, style);
  const place = (region.line ? [v, normal].sort() : [normal]).map((axis) =>
    `${AXES[axis]} = ${shortNumber(Number(lines[axis][region.corner[axis]].toFixed(12)))} ${unitSign(unit)}`);
  const caption = `${picture.name}${region.incident || component === SAR ? "" : ", scattered,"} at ${place.join(", ")}, ${view.label}`;
  const spanning = (axis, values, more) =>
    axisLayout(withUnit(AXES[axis], unit), {range: [values[0], values[values.length - 1]], ...more});
  if (region.line) {
    return draw([{x, y: picture.values, mode: "lines"}],
                {xaxis: spanning(u, x), yaxis: axisLayout(picture.unit), showlegend: false}, caption);
  }

  const map = {type: "heatmap", x, y, z: y.map((_, row) => picture.values.slice(row * x.length, (row + 1) * x.length)),
               zmin: picture.limits[0], zmax: picture.limits[1], zsmooth: style === 3 || component === SAR ? false : "best",
               colorscale: colourScale(picture.colours), hovertemplate: "%{x:.4g}, %{y:.4g}: %{z:.4g}<extra></extra>",
               colorbar: {title: {text: picture.unit}, thickness: 12, outlinewidth: 0, exponentformat: "power"}};
  region.outlines ??= outlinesOn(normal, region.corner[normal]);
  const outlines = region.outlines.map((ends, beside) => {
    const [along, up] = [u, v].map((axis) => ends.flatMap(([low, high]) => [low[axis], high[axis], null]));
    return {x: along, y: up, mode: "lines", hoverinfo: "skip",
            line: {color: style >= 2 ? "#14283c" : "#12c4e8", width: 1.5, dash: beside ? "dot" : "solid"}};
  });
  const plain = {constrain: "domain", showgrid: false, zeroline: false};
  const slender = Math.abs(Math.log((x[x.length - 1] - x[0]) / (y[y.length - 1] - y[0]))) > Math.log(12);
  return draw([map, ...outlines], {xaxis: spanning(u, x, plain), yaxis: spanning(v, y, slender ? plain : {...plain, scaleanchor: "x"}),
                                   showlegend: false, margin: {l: 56, r: 16, t: 16, b: 46}}, caption);
}

SECTIONS.fields = (parent, regions) => {
  if (regions.length === 0) return null;
  const hasSar = regions[0].views[0].SAR !== undefined;
  const inTissue = regions.some(({views}) => views[0].SAR?.some((value) => value > 0));
  // Decibels suit the steep field round a feed, and wash out a wave or a mode.
  const isWave = Boolean(DATA.model.wave || document.getElementById("eigenmodes")) || isLight(regions[0].views[0].hz);
  const menus = {view: regions.map((region) => viewMenu(region.views))[0],
                 component: {label: "Field", options: ["as in the deck", ...COMPONENTS, ...(hasSar ? ["SAR"] : [])],
                             chosen: inTissue ? 1 + SAR : 0},
                 style: {label: "Show", options: FIELD_STYLES, chosen: Number(isWave)}};
  const start = addControls(parent, menus, ({view, component, style}) => Promise.all(regions.map((region, index) =>
    drawField(drawings[index], region, region.views[view], component === 0 ? region.component : component - 1, style))));
  const drawings = regions.map((region) =>
    addFigure(parent, region.line ? "line" : "plane", "", regions.length === 1 && !region.line ? "tall" : ""));
  // A lone plane would otherwise lie far from its colour bar.
  if (regions.length === 1 && !regions[0].line) {
    const [{axes, corner, columns, rows}] = regions;
    const [width, height] = [columns, rows].map((kept, side) =>
      DATA.model.lines[axes[side]][corner[axes[side]] + kept[kept.length - 1]] - DATA.model.lines[axes[side]][corner[axes[side]]]);
    Object.assign(parent.lastChild.style, {maxWidth: `${190 + 460 * Math.max(width / height, 0.6)}px`, margin: "0 auto"});
  }
  return start();
};
