// The model in three dimensions, as it was meshed. An extent is the two corners of a face or a line, as six
// indices of mesh lines.

const METAL_COLOURS = ["#d99a45", "#aab2bb", "#b8693d"];
const DIELECTRIC_COLOURS = ["#3f9f7f", "#4a8fd0", "#9a72c9", "#cf6f8f", "#8fa83a", "#38a9b8"];
const ELEMENT_COLOURS = {port: "#d62f2f", feed: "#d62f2f", current: "#c2308f", load: "#2a9150", point: "#1668b8"};
const MOST_MATERIALS = 12;

const extentsOf = (numbers) => range(numbers.length / 6).map((index) => numbers.slice(6 * index, 6 * index + 6));
const normalOf = (face) => range(3).find((axis) => face[axis] === face[axis + 3]);
const positionOf = (node) => node.map((index, axis) => DATA.model.lines[axis][index]);
const endsOf = (extent) => [positionOf(extent.slice(0, 3)), positionOf(extent.slice(3))];

// Whether a face lies where the mesh ends, and so only cuts off a body that goes on.
const isCut = (face) => [0, DATA.model.lines[normalOf(face)].length - 1].includes(face[normalOf(face)]);

// Round a box that is flat along `normal`.
function cornersOf(low, high, normal) {
  const [u, v] = [(normal + 1) % 3, (normal + 2) % 3];
  return [[low, low], [high, low], [high, high], [low, high]].map(([a, b]) =>
    range(3).map((axis) => (axis === u ? a : axis === v ? b : low)[axis]));
}

// The rims of faces, without the seams between those that lie side by side in a plane.
function rimsOf(faces) {
  const lines = new Map();
  for (const face of faces) {
    const normal = normalOf(face);
    for (const along of range(3).filter((axis) => axis !== normal)) {
      const across = 3 - normal - along;
      for (const [side, sign] of [[face[across], 1], [face[across + 3], -1]]) {
        const key = `${normal} ${along} ${face[normal]} ${side}`;
        if (!lines.has(key)) lines.set(key, {normal, along, plane: face[normal], side, steps: new Map()});
        const steps = lines.get(key).steps;
        steps.set(face[along], (steps.get(face[along]) ?? 0) + sign);
        steps.set(face[along + 3], (steps.get(face[along + 3]) ?? 0) - sign);
      }
    }
  }
  const rims = [];
  for (const {normal, along, plane, side, steps} of lines.values()) {
    const node = (index) => range(3).map((axis) => (axis === normal ? plane : axis === along ? index : side));
    let cover = 0;
    let start = 0;
    for (const [index, step] of [...steps].filter((entry) => entry[1] !== 0).sort((a, b) => a[0] - b[0])) {
      if (cover !== 0) rims.push([...node(start), ...node(index)]);
      cover += step;
      start = index;
    }
  }
  return rims;
}

function pathsTrace(paths, colour, width, more) {
  const [x, y, z] = range(3).map((axis) => paths.flatMap((path) => [...path.map((point) => point[axis]), null]));
  return {type: "scatter3d", mode: "lines", x, y, z, line: {color: colour, width}, hoverinfo: "skip",
          showlegend: false, ...more};
}

function facesTrace(faces, colour, opacity, more) {
  const corners = faces.flatMap((face) => cornersOf(...endsOf(face), normalOf(face)));
  const [x, y, z] = range(3).map((axis) => corners.map((corner) => corner[axis]));
  const [i, j, k] = [[0, 0], [1, 2], [2, 3]].map(([a, b]) => faces.flatMap((_, face) => [4 * face + a, 4 * face + b]));
  return {type: "mesh3d", x, y, z, i, j, k, color: colour, opacity, flatshading: true, hoverinfo: "x+y+z+name",
          lighting: {ambient: 0.62, diffuse: 0.55, specular: 0.05, fresnel: 0, facenormalsepsilon: 0,
                     vertexnormalsepsilon: 0},
          lightposition: {x: 3e4, y: 6e4, z: 1e5}, showlegend: true, ...more};
}

let drawnMaterials;

// With their extents unpacked, and the rarest drawn as one if there are many.
function materialsToDraw() {
  if (drawnMaterials) return drawnMaterials;
  const all = DATA.model.materials.map((m) => ({...m, faces: extentsOf(m.faces), wires: extentsOf(m.wires)}));
  if (all.length > MOST_MATERIALS) all.sort((a, b) => b.metal - a.metal || b.faces.length - a.faces.length);
  drawnMaterials = all.slice(0, MOST_MATERIALS);
  for (const [metal, rest] of groupBy(all.slice(MOST_MATERIALS), (material) => material.metal)) {
    drawnMaterials.push({name: `${rest.length} more`, metal, faces: rest.flatMap((m) => m.faces),
                         wires: rest.flatMap((m) => m.wires)});
  }
  return drawnMaterials;
}

function thinWireTraces() {
  const paths = DATA.model.thin_wires;
  return paths.length === 0 ? [] : [pathsTrace(paths, "#b5741f", 7, {name: "thin wires", showlegend: true})];
}

function bodyTraces(withMetal, metalOpacity) {
  const counts = [0, 0];
  return materialsToDraw().flatMap(({name, metal, faces, wires}, index) => {
    if (metal && !withMetal) return [];
    const palette = metal ? METAL_COLOURS : DIELECTRIC_COLOURS;
    const colour = palette[counts[Number(metal)]++ % palette.length];
    const group = {name: asText(name), legendgroup: `material ${index}`};
    const traces = [];
    if (faces.length > 0) {
      // The walls of a cavity or a guide would hide what is inside.
      const hides = (face) => metal && isCut(face) && face[5] > 0;
      for (const [hiding, own] of groupBy(faces, hides)) {
        traces.push(facesTrace(own, colour, hiding ? 0.1 : metal ? metalOpacity : 0.4, {...group, showlegend: traces.length === 0}));
      }
      if (faces.length < 4000) traces.push(pathsTrace(rimsOf(faces).map(endsOf), metal ? "#5e3d12" : colour, 1.5, group));
    }
    if (wires.length > 0) {
      traces.push(pathsTrace(wires.map(endsOf), "#b5741f", 7, {...group, showlegend: faces.length === 0}));
    }
    return traces;
  }).concat(withMetal ? thinWireTraces() : []);
}

// Faces and wires each have their own peak, since one carries A/m and the other A.
function currentTraces({faces, lines}, view) {
  const decibels = ({levels}) => levels.map((level) => -level / 10);
  // The palest colour would vanish on the page.
  const scale = {cmin: -40, cmax: 0, colorscale: colourScale([...HEAT.slice(0, -2), "#fca50a"]),
                 colorbar: {title: {text: "dB"}, thickness: 12, len: 0.6, outlinewidth: 0}};
  const traces = [];
  if (faces.length > 0) {
    traces.push(facesTrace(extentsOf(faces), undefined, 1, {
      ...scale, name: "current", showlegend: false, intensitymode: "cell", lighting: {ambient: 0.9, diffuse: 0.15, specular: 0},
      intensity: decibels(view.faces).flatMap((level) => [level, level])}));
  }
  if (lines.length > 0) {
    const color = decibels(view.lines).flatMap((level) => [level, level, level]);
    traces.push(pathsTrace(lines, "", 0, {line: {...scale, color, width: 9, showscale: faces.length === 0}}));
  }
  return traces;
}

function currentCaption({label, faces, lines}) {
  const peaks = [[faces, "A/m"], [lines, "A on wires"]].filter(([part]) => part.levels.length > 0);
  return `Current at ${label}; 0 dB is ${peaks.map(([part, unit]) => `${Number(part.peak.toPrecision(3))} ${unit}`).join(", and ")}`;
}

function elementTraces(elements) {
  return [...groupBy(elements, (element) => element.kind)].flatMap(([kind, group]) => {
    const colour = ELEMENT_COLOURS[kind];
    const outlines = group.map(({low, high, line}) => {
      if (line) return [low, high];
      const corners = cornersOf(low, high, Math.max(range(3).findIndex((axis) => low[axis] === high[axis]), 0));
      return [...corners, corners[0]];
    });
    const [x, y, z] = range(3).map((axis) => group.map(({low, high}) => (low[axis] + high[axis]) / 2));
    return [pathsTrace(outlines, colour, 9, {legendgroup: kind}),
            {type: "scatter3d", mode: group.length > 12 ? "markers" : "markers+text", x, y, z, name: kind,
             legendgroup: kind, text: group.map((element) => asText(element.name)), textposition: "top right",
             textfont: {color: colour, size: 13}, marker: {color: colour, size: 4}, hoverinfo: "x+y+z+text"}];
  });
}

// The mesh lines on the three walls that face the camera at first.
function meshTrace(lines, low, high) {
  const paths = [];
  for (const wall of range(3)) {
    for (const axis of range(3).filter((other) => other !== wall)) {
      for (const line of lines[axis].filter((position) => position >= low[axis] && position <= high[axis])) {
        paths.push([low, high].map((end) =>
          range(3).map((a) => (a === axis ? line : a === wall ? (wall === 1 ? high : low)[a] : end[a]))));
      }
    }
  }
  return pathsTrace(paths, "#c5ced8", 1, {name: "mesh lines", showlegend: true});
}

function waveTraces([theta, phi, name = "plane wave"], low, high) {
  const from = [Math.sin(theta * RADIAN) * Math.cos(phi * RADIAN), Math.sin(theta * RADIAN) * Math.sin(phi * RADIAN),
                Math.cos(theta * RADIAN)];
  const reach = Math.min(...range(3).map((axis) => (high[axis] - low[axis]) / 2 / Math.abs(from[axis])));
  const at = (share) => range(3).map((axis) => (low[axis] + high[axis]) / 2 + share * reach * from[axis]);
  const colour = ELEMENT_COLOURS.port;
  const [x, y, z] = at(0.68).map((value) => [value]);
  const [u, v, w] = from.map((value) => [-value]);
  return [pathsTrace([[at(1), at(0.75)]], colour, 6, {name, legendgroup: "wave", showlegend: true}),
          {type: "cone", x, y, z, u, v, w, anchor: "tip", sizemode: "absolute", sizeref: 0.13 * reach,
           colorscale: [[0, colour], [1, colour]], showscale: false, hoverinfo: "skip", legendgroup: "wave"}];
}

// The mesh lines next outside everything that is drawn, with a margin. Layers, which go on for ever, do not count.
function bodyBounds({lines, elements}) {
  const points = [...materialsToDraw().flatMap((m) => [...m.faces, ...m.wires].flatMap(endsOf)),
                  ...DATA.model.thin_wires.flat(), ...elements.flatMap((element) => [element.low, element.high])];
  if (points.length === 0) return null;
  const places = lines.map((all, axis) => {
    const inner = points.map((point) => point[axis]).filter((place) => place > all[0] && place < all[all.length - 1]);
    const own = [...inner, ...elements.flatMap((element) => [element.low[axis], element.high[axis]])];
    return own.length > 1 ? own : all;
  });
  const low = places.map((all) => -largest(all.map((place) => -place)));
  const high = places.map(largest);
  const margin = largest(range(3).map((axis) => high[axis] - low[axis])) / 8;
  return [lines.map((all, axis) => all.filter((line) => line < low[axis] - margin).pop() ?? all[0]),
          lines.map((all, axis) => all.find((line) => line > high[axis] + margin) ?? all[all.length - 1])];
}

SECTIONS.model = (parent, model) => {
  const whole = [model.lines.map((lines) => lines[0]), model.lines.map((lines) => lines[lines.length - 1])];
  const near = bodyBounds(model) ?? whole;
  const size = ([low, high]) => largest(range(3).map((axis) => high[axis] - low[axis]));
  const views = model.currents?.views ?? [];
  const solves = views.length > 0 ? viewMenu(views) : {options: [], chosen: -2};
  const looks = materialsToDraw().some((material) => material.metal) || views.length > 0 ? ["plain", "see-through"] : [];
  const metal = {label: "Metal", options: [...looks, ...solves.options.map((label) => `current at ${label}`)], chosen: solves.chosen + 2};
  const menu = {label: "Show", options: ["the whole mesh", "the bodies"], chosen: Number(size(near) < 0.65 * size(whole) && !model.wave)};
  const start = addControls(parent, {zoom: menu, metal}, ({zoom, metal: chosen}) => {
    const view = views[chosen - 2];
    const bodies = [...(view ? currentTraces(model.currents, view) : []), ...bodyTraces(!view, chosen === 1 ? 0.3 : 1),
                    ...elementTraces(model.elements)];
    const [low, high] = zoom ? near : whole;
    const sides = range(3).map((axis) => high[axis] - low[axis]);
    // A tall model needs more room than a flat one.
    const away = 0.95 + (0.5 * sides[2]) / Math.hypot(...sides);
    const scene = {aspectmode: "manual", aspectratio: {},
                   camera: {eye: {x: 1.15 * away, y: -1.5 * away, z: 0.9 * away}, center: {x: 0, y: 0, z: -0.18}}};
    AXES.forEach((name, axis) => {
      scene.aspectratio[name] = (1.95 * sides[axis]) / Math.hypot(...sides);
      scene[`${name}axis`] = {title: {text: withUnit(name, model.unit)}, showgrid: false, zeroline: false,
                              showspikes: false, nticks: 2 + Math.round(5 * scene.aspectratio[name]),
                              range: [low[axis] - 0.004 * sides[axis], high[axis] + 0.004 * sides[axis]]};
    });
    const traces = [...bodies, ...(model.wave ? waveTraces(model.wave, low, high) : []), meshTrace(model.lines, low, high)];
    return draw(traces, {scene, margin: {l: 0, r: 0, t: 0, b: 0}, legend: {x: 0, y: 1}}, view && currentCaption(view));
  });
  const caption = model.stride > 1 ? `As meshed, drawn on one in ${model.stride} mesh lines` : "As meshed";
  const draw = addFigure(parent, "model", caption, "wide tall");
  return start();
};
