// What all plots share. The data is written by plot_data.cpp.

const DATA = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#1668b8", "#e0661a", "#2a9150", "#c43048", "#7a52b3", "#0f9aa8", "#9a7212", "#5d6b7a"];
const GRID = "#e3e8ee";
const AXES = ["x", "y", "z"];
const RADIAN = Math.PI / 180;

// By the id of a section, the function that draws into it.
const SECTIONS = {};

// Plotly reads its labels as markup.
const asText = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const shortNumber = (value) => String(Number(value.toPrecision(5)));
const isLight = (hz) => hz >= 1e13;
const range = (count) => Array.from({length: count}, (_, index) => index);
const largest = (values) => values.reduce((most, value) => (value > most ? value : most), -Infinity);
const unitSign = (unit) => ({ohm: "Ω", "m^2": "m²", deg: "°", um: "µm"})[unit] ?? unit;
const withUnit = (name, unit) => (unit ? `${name} (${unitSign(unit)})` : name);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// From blue through green to orange, for curves that have an order.
const rampColour = (index, count) => `hsl(${225 - (205 * index) / Math.max(count - 1, 1)}, 68%, 43%)`;

function frequencyUnit(hz) {
  const power = Math.min(Math.max(Math.floor(Math.log10(hz) / 3), 0), 4);
  return {name: ["Hz", "kHz", "MHz", "GHz", "THz"][power], hz: 1000 ** power};
}

function addElement(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

function axisLayout(title, more = {}) {
  return {title: {text: title, standoff: 8}, gridcolor: GRID, zerolinecolor: "#b9c4d0", linecolor: "#b9c4d0",
          ticks: "outside", tickcolor: "#b9c4d0", automargin: true, exponentformat: "power", ...more};
}

// Returns a function that draws, or draws again, with traces, a layout and perhaps a new caption.
function addFigure(parent, kind, caption, shape = "") {
  const figure = addElement(parent, "figure", shape);
  const label = addElement(figure, "figcaption", "", caption);
  const plot = addElement(figure, "div", "plot");
  plot.dataset.kind = kind;
  return (traces, layout, newCaption = caption) => {
    label.textContent = newCaption;
    const common = {margin: {l: 56, r: 16, t: 34, b: 46}, colorway: COLOURS, showlegend: true, hovermode: "closest",
                    font: {family: getComputedStyle(document.body).fontFamily, size: 12, color: "#33414f"},
                    legend: {orientation: "h", x: 0, y: 1, yanchor: "bottom"}, hoverlabel: {namelength: -1}};
    return Plotly.react(plot, traces, {...common, ...layout}, {responsive: true, displaylogo: false});
  };
}

// Menus, each as {label, options, chosen}. `draw` is given the index chosen in each, by the menu's key.
// Returns the function that draws, to be called once all figures have their places.
function addControls(parent, menus, draw) {
  const bar = addElement(parent, "div", "controls");
  const chosen = {};
  for (const [key, menu] of Object.entries(menus)) {
    chosen[key] = menu.chosen ?? 0;
    if (menu.options.length < 2) continue;
    const select = addElement(addElement(bar, "label", "", menu.label), "select");
    for (const option of menu.options) addElement(select, "option", "", option);
    select.selectedIndex = chosen[key];
    select.onchange = () => {
      chosen[key] = select.selectedIndex;
      return draw(chosen);
    };
  }
  return () => draw(chosen);
}

// Puts views in order of frequency, and offers them with the one that came first chosen.
function viewMenu(views) {
  const first = views[0];
  views.sort((a, b) => a.hz - b.hz || a.label.localeCompare(b.label));
  return {label: "Solve", options: views.map((view) => view.label), chosen: views.indexOf(first)};
}

async function drawAll() {
  for (const [id, drawSection] of Object.entries(SECTIONS)) {
    const parent = document.querySelector(`#${id} .plots`);
    try {
      if (parent) await drawSection(parent, DATA[id]);
    } catch (error) {
      console.error(error);
      addElement(parent, "p", "notice", `This could not be drawn: ${error.message}`);
    }
  }
  document.body.dataset.drawn = "yes";
}
