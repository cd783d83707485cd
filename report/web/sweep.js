// Quantities against frequency, the Smith chart, the TDR, and the solver's convergence.

const MOST_CURVES = 6;

// For each curve: whether it would hide an earlier one, as S12 does S21.
const repeats = (curves) => curves.map((curve, index) => {
  const size = largest(curve.map(Math.abs));
  return curves.slice(0, index).some((other) => other.every((value, row) =>
    (value === null) === (curve[row] === null) && Math.abs(value - curve[row]) <= 0.002 * size));
});

// Those that repeat another, and the last of many, wait in the legend for a click.
function visibilities(curves) {
  let shown = 0;
  return repeats(curves).map((repeated) => (repeated || ++shown > MOST_CURVES ? "legendonly" : true));
}

// Light is plotted against its wavelength.
function spectralAxis(highest) {
  if (isLight(highest)) return {title: "Vacuum wavelength (nm)", of: (hz) => 2.99792458e17 / hz};
  const unit = frequencyUnit(highest);
  return {title: withUnit("Frequency", unit.name), of: (hz) => hz / unit.hz};
}

function drawGroup(draw, sweep, group) {
  const axis = spectralAxis(sweep.hz[sweep.hz.length - 1]);
  const interpolated = sweep.solved.includes(false);
  const logarithmic = group[0].unit === "m^2";
  const visible = visibilities(group.map(({values}) => values));
  const traces = group.map(({name, values}, index) => {
    const rows = range(values.length).filter((row) => values[row] !== null && (!logarithmic || values[row] > 0));
    // What only a solve gives is known at too few points of an adaptive sweep to be a curve.
    const mode = interpolated && rows.every((row) => sweep.solved[row]) ? "markers" : "lines+markers";
    const broken = (row, place) => mode !== "markers" && interpolated && place > 0 && rows[place - 1] < row - 1;
    // A gap in what every point could have is left open.
    const along = (value) => rows.flatMap((row, place) => (broken(row, place) ? [null, value(row)] : [value(row)]));
    const marked = (row) => (interpolated ? sweep.solved[row] : rows.length <= 41);
    return {x: along((row) => axis.of(sweep.hz[row])), y: along((row) => values[row]), name: asText(name), mode,
            visible: visible[index], line: {width: 2},
            marker: {size: along((row) => (marked(row) ? 6 : 0)), opacity: 1, line: {width: 0}}};
  });
  // A wave that symmetry forbids would flatten all the others.
  const levels = group[0].unit === "dB" ? group.flatMap(({values}) => values.filter((value) => value !== null)) : [];
  const top = largest(levels);
  const limits = levels.some((level) => level < top - 150) ? {range: [top - 100, top + 5]} : {};
  const yTitle = group[0].unit === "deg" ? "degrees" : unitSign(group[0].unit);
  return draw(traces, {xaxis: axisLayout(axis.title + (interpolated ? "; dots are solved points" : "")),
                       yaxis: axisLayout(yTitle, logarithmic ? {type: "log", exponentformat: "e"} : limits)});
}

// Circles of constant resistance and reactance, with their values.
function smithGrid() {
  const reflection = (r, x) => [(r * r + x * x - 1) / ((r + 1) ** 2 + x * x), (2 * x) / ((r + 1) ** 2 + x * x)];
  const levels = [0.2, 0.5, 1, 2, 5];
  const signed = levels.flatMap((level) => [level, -level]);
  const toInfinity = range(91).map((step) => Math.tan(Math.min(step, 89.99) * RADIAN));
  const circle = (r) => range(121).map((step) => [(r + Math.cos(3 * step * RADIAN)) / (r + 1), Math.sin(3 * step * RADIAN) / (r + 1)]);
  const trace = (paths, colour) => {
    const [x, y] = [0, 1].map((part) => paths.flatMap((path) => [...path.map((point) => point[part]), null]));
    return {x, y, mode: "lines", line: {color: colour, width: 1}, hoverinfo: "skip", showlegend: false};
  };
  const labels = [...levels.map((r) => [reflection(r, 0)[0] + 0.055, 0.045, `${r}`]),
                  ...signed.map((x) => [...reflection(0, x).map((part) => 1.11 * part), `${x}j`])];
  return [trace([...levels.map(circle), ...[0, ...signed].map((x) => toInfinity.map((r) => reflection(r, x)))], "#d3dae2"),
          trace([circle(0)], "#8896a5"),
          {x: labels.map((label) => label[0]), y: labels.map((label) => label[1]), text: labels.map((label) => label[2]),
           mode: "text", textfont: {size: 10, color: "#74828f"}, hoverinfo: "skip", showlegend: false}];
}

function drawSmithChart(draw, curves) {
  const annotations = [];
  const visible = visibilities(curves.map(({points}) => points.flatMap((point) => point.slice(1, 3))));
  const traces = curves.map(({name, points}, index) => {
    const unit = frequencyUnit(points[points.length - 1][0]);
    const frequency = (hz) => `${shortNumber(hz / unit.hz)} ${unit.name}`;
    const fixed = points.every((point) => point[3] === points[0][3]);
    const text = points.map(([hz, re, im, reference]) => {
      const scale = reference / ((1 - re) ** 2 + im * im);
      return `${frequency(hz)}<br>R ${shortNumber(scale * (1 - re * re - im * im))} Ω, X ${shortNumber(scale * 2 * im)} Ω`;
    });
    for (const [hz, x, y] of index === 0 ? new Set([points[0], points[points.length - 1]]) : []) {
      annotations.push({x, y, text: frequency(hz), ax: x > 0 ? -38 : 38, ay: y > 0 ? 20 : -20, arrowwidth: 1,
                        arrowcolor: COLOURS[0], arrowhead: 0, font: {size: 11, color: COLOURS[0]}});
    }
    return {x: points.map((point) => point[1]), y: points.map((point) => point[2]), text, hoverinfo: "text",
            name: `${asText(name)} (${fixed ? `${shortNumber(points[0][3])} Ω` : "its mode"})`, mode: points.length > 41 ? "lines" : "lines+markers",
            visible: visible[index], line: {width: 2, color: COLOURS[index]}, marker: {size: 6}};
  });
  const hidden = {visible: false, range: [-1.2, 1.2]};
  return draw([...smithGrid(), ...traces], {xaxis: hidden, yaxis: {...hidden, scaleanchor: "x"}, annotations,
                                            margin: {l: 56, r: 16, t: 34, b: 0}});
}

SECTIONS.sweep = (parent, sweep) => {
  const members = groupBy(sweep.series, (series) => series.group);
  const groups = sweep.groups.map((name) => [name, members.get(name) ?? []]).filter(([, group]) =>
    group.some(({values}) => values.filter((value) => value !== null).length > 1));
  const drawings = groups.map(([name, group]) => {
    const draw = addFigure(parent, "response", name);
    return () => drawGroup(draw, sweep, group);
  });
  if (sweep.smith.length > 0) {
    const draw = addFigure(parent, "smith", "Smith chart");
    parent.insertBefore(parent.lastChild, parent.children[1] ?? null);
    drawings.push(() => drawSmithChart(draw, sweep.smith));
  }
  return Promise.all(drawings.map((drawing) => drawing()));
};

SECTIONS.tdr = (parent, {ns, series}) => Promise.all([...groupBy(series, ({group}) => group)].map(([caption, group]) =>
  [addFigure(parent, "tdr", caption), group]).map(([draw, group]) => {
  const visible = visibilities(group.map(({values}) => values));
  const traces = group.map(({name, values}, index) =>
    ({x: ns, y: values, name: asText(name), mode: "lines", visible: visible[index], line: {width: 2}}));
  // An open end would flatten all that comes before it.
  const top = 6 * largest(group.map(({values}) => values[0]));
  const clipped = largest(group.flatMap(({values}) => values)) > top;
  return draw(traces, {xaxis: axisLayout("Time there and back (ns)"), yaxis: axisLayout("Ω", clipped ? {range: [0, top]} : {})});
}));

SECTIONS.solver = (parent, {tolerance, curves}) => {
  curves.sort((a, b) => a.hz - b.hz);
  const traces = curves.map(({label, points}, index) => ({
    x: points.map((point) => point[0]), y: points.map((point) => point[1]), name: asText(label),
    mode: points.length > 12 ? "lines" : "lines+markers", line: {width: 1.5, color: rampColour(index, curves.length)}}));
  const last = Math.max(largest(traces.flatMap((trace) => trace.x)), 1);
  traces.push({x: [0, last], y: [tolerance, tolerance], name: "tolerance", mode: "lines",
               line: {width: 1, dash: "dash", color: "#5d6b7a"}});
  return addFigure(parent, "convergence", "Residual history", "wide")(traces, {
    xaxis: axisLayout("Iteration", last < 8 ? {dtick: 1} : {}), yaxis: axisLayout("Relative residual", {type: "log"}),
    legend: {font: {size: 11}}, margin: {l: 56, r: 16, t: 16, b: 46}});
};
