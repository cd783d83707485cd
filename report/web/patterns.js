// Far fields as polar cuts and as a surface. Levels come in hundredths of a decibel, for the theta, phi,
// right-hand and left-hand parts, and those along x and y by Ludwig's third definition.

const POLARISATIONS = [{name: "θ and φ", parts: {θ: 0, φ: 1}}, {name: "circular", parts: {RHCP: 2, LHCP: 3}},
                       {name: "Ludwig 3", parts: {x: 4, y: 5}}];
const DYNAMIC_RANGES = [20, 30, 40, 60];

const totalLevel = (levels, index) => 10 * Math.log10(10 ** (levels[0][index] / 1000) + 10 ** (levels[1][index] / 1000));
const totalLevels = (levels) => levels[0].map((_, index) => totalLevel(levels, index));
const sameAngle = (a, b) => Math.abs(Math.sin(((a - b) * RADIAN) / 2)) < 1e-5;

// The principal cuts of a grid: at most three of constant phi, and one of constant theta. They go through a
// beam that the usual ones would miss.
function cutsOfGrid({theta, phi, levels}) {
  const cut = (conical, fixed, samples) => ({conical, fixed, angles: samples.map(([angle]) => angle),
                                             levels: levels.map((part) => samples.map(([, index]) => part[index]))});
  const nearest = (angles, wanted) => angles.reduce((best, angle, index) =>
    (Math.abs(angle - wanted) < Math.abs(angles[best] - wanted) ? index : best), 0);
  const cuts = [];
  const totals = totalLevels(levels);
  const top = largest(totals);
  const peak = totals.indexOf(top);
  const [peakRow, peakColumn] = [Math.floor(peak / phi.length), peak % phi.length];
  const misses = (level) => level < top - 1;
  if (theta.length > 2) {
    const columns = phi.length <= 3 ? range(phi.length) : [...new Set([nearest(phi, 0), nearest(phi, 90)])];
    const inPlane = (column) => totals.filter((_, index) => sameAngle(2 * phi[index % phi.length], 2 * phi[column]));
    if (phi.length > 3 && misses(largest(columns.flatMap(inPlane)))) columns[columns.length - 1] = peakColumn;
    for (const column of columns) {
      const opposite = phi.findIndex((angle) => sameAngle(angle, phi[column] + 180));
      if (opposite >= 0 && opposite < column && columns.includes(opposite)) continue;
      const half = (at, sign) => theta.map((angle, row) => [sign * angle, row * phi.length + at]);
      cuts.push(cut(false, phi[column], [...(opposite >= 0 ? half(opposite, -1).reverse() : []), ...half(column, 1)]));
    }
  }
  if (phi.length > 3 || cuts.length === 0) {
    const level = nearest(theta, 90);
    const offAxis = Math.abs(Math.sin(theta[peakRow] * RADIAN)) > 0.25;
    const onHorizon = largest(totals.slice(level * phi.length, (level + 1) * phi.length));
    // Along a substrate there is no field to draw.
    const midway = onHorizon < top - 40 ? nearest(theta, (theta[peakRow] + 90) / 2) : level;
    const row = offAxis && misses(onHorizon) ? peakRow : midway;
    cuts.push(cut(true, theta[row], phi.map((angle, column) => [angle, row * phi.length + column])));
  }
  return cuts;
}

function drawCut(draw, view, cut, polarisation, [floor, top]) {
  const curve = (name, values, line) => ({
    type: "scatterpolar", mode: values.length > 3 ? "lines" : "markers", theta: cut.angles, name, line,
    r: values.map((value) => Math.max(value, floor)), hoverinfo: "theta+text+name",
    text: values.map((value) => `${value.toFixed(2)} ${view.unit}`)});
  const parts = Object.entries(polarisation.parts).map(([name, part], index) =>
    curve(name, cut.levels[part].map((level) => level / 100), {width: 1.5, dash: ["dash", "dot"][index], color: COLOURS[index + 1]}));
  const tickvals = range(12).map((step) => 30 * step);
  const fromZenith = {rotation: 90, direction: "clockwise", ticktext: tickvals.map((angle) => (angle > 180 ? `−${360 - angle}°` : `${angle}°`))};
  const step = top - floor > 20 ? 10 : 5;
  const polar = {angularaxis: {gridcolor: GRID, linecolor: "#8896a5", tickvals, ...(cut.conical ? {} : fromZenith)},
                 radialaxis: {range: [floor, top], gridcolor: GRID, showline: false, ticks: "", angle: cut.conical ? 90 : 0,
                              tickangle: cut.conical ? 90 : 0, tickfont: {size: 10},
                              tickvals: range((top - floor) / step).map((ring) => floor + ring * step)}};
  const where = cut.conical ? `against φ, at θ = ${shortNumber(cut.fixed)}°` : `against θ, at φ = ${shortNumber(cut.fixed)}°`;
  return draw([curve("total", totalLevels(cut.levels), {width: 2.5, color: COLOURS[0]}), ...parts],
              {polar, legend: {orientation: "h", x: 0.5, xanchor: "center", y: -0.08},
               margin: {l: 40, r: 40, t: 30, b: 56}},
              `${withUnit(view.quantity, view.unit)} ${where}`);
}

function drawSurface(draw, view, [floor, top]) {
  const {theta, phi, levels} = view.grid;
  const overGrid = (value) => theta.map((t, row) => phi.map((p, column) =>
    value(t * RADIAN, p * RADIAN, totalLevel(levels, row * phi.length + column))));
  const radius = (level) => Math.max(level - floor, 0) / (top - floor);
  const surface = {
    type: "surface", colorscale: "Viridis", cmin: floor, cmax: top, surfacecolor: overGrid((t, p, level) => level),
    x: overGrid((t, p, level) => radius(level) * Math.sin(t) * Math.cos(p)),
    y: overGrid((t, p, level) => radius(level) * Math.sin(t) * Math.sin(p)),
    z: overGrid((t, p, level) => radius(level) * Math.cos(t)),
    text: overGrid((t, p, level) => `θ ${shortNumber(t / RADIAN)}°, φ ${shortNumber(p / RADIAN)}°<br>${level.toFixed(2)} ${view.unit}`),
    hoverinfo: "text", lighting: {ambient: 0.75, diffuse: 0.45, specular: 0.1},
    contours: Object.fromEntries(AXES.map((name) => [name, {highlight: false}])),
    colorbar: {title: {text: view.unit}, thickness: 12, len: 0.8, outlinewidth: 0}};
  const tips = range(3).map((axis) => range(3).map((other) => (other === axis ? 1.25 : 0)));
  const axes = pathsTrace(tips.map((tip) => [[0, 0, 0], tip]), "#5d6b7a", 3,
                          {mode: "lines+text", text: AXES.flatMap((name) => ["", name, ""]), textfont: {size: 14}});
  const scene = {aspectmode: "cube", camera: {eye: {x: 0.95, y: 0.8, z: 0.6}},
                 ...Object.fromEntries(AXES.map((name) => [`${name}axis`, {visible: false, showspikes: false, range: [-1.35, 1.35]}]))};
  return draw([surface, axes], {scene, showlegend: false, margin: {l: 0, r: 0, t: 0, b: 0}},
              `${withUnit(view.quantity, view.unit)} at ${view.label}`);
}

SECTIONS.patterns = (parent, views) => {
  if (views.length === 0) return null;
  const cutsOf = (view) => (view.cuts.length > 0 ? view.cuts : cutsOfGrid(view.grid));
  const menus = {view: viewMenu(views), polarisation: {label: "Parts", options: POLARISATIONS.map(({name}) => name)},
                 depth: {label: "Range", options: DYNAMIC_RANGES.map((depth) => `${depth} dB`), chosen: 1}};
  const start = addControls(parent, menus, (chosen) => {
    const view = views[chosen.view];
    const cuts = cutsOf(view);
    const peak = largest([...cuts, ...(view.grid ? [view.grid] : [])].map(({levels}) => largest(totalLevels(levels))));
    const scale = (top) => [top - DYNAMIC_RANGES[chosen.depth], top];
    return Promise.all([drawSolid && drawSurface(drawSolid, view, scale(peak)), ...cuts.map((cut, index) =>
      drawCut(drawCuts[index], view, cut, POLARISATIONS[chosen.polarisation], scale(5 * Math.ceil(peak / 5))))]);
  });
  const grid = views[0].grid;
  const drawSolid = grid && grid.theta.length > 3 && grid.phi.length > 3 && addFigure(parent, "pattern", "");
  const drawCuts = cutsOf(views[0]).map(() => addFigure(parent, "cut", ""));
  return start();
};
