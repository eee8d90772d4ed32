/** @typedef {{title: string, names: string[], cells: (number|string)[], top: number}} Grid */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const data = JSON.parse(byId("data").textContent ?? "");
const picker = /** @type {HTMLSelectElement} */ (byId("map"));
const canvas = /** @type {HTMLCanvasElement} */ (byId("heatmap"));

/** @param {string} parent @param {string} tag @param {string} text */
function add(parent, tag, text) {
  return byId(parent).appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

/** @param {number} rate */
function formatRate(rate) {
  return rate >= 1e9 ? `${(rate / 1e9).toPrecision(3)} GB/s` : `${(rate / 1e6).toPrecision(3)} MB/s`;
}

/** @param {number} fraction */
function colour(fraction) {
  const position = Math.min(fraction, 0.9999) * (data.palette.length - 1);
  const [from, to] = data.palette.slice(Math.floor(position));
  const mix = (/** @type {number} */ shift) =>
    ((from >> shift) & 255) * (1 - (position % 1)) + ((to >> shift) & 255) * (position % 1);
  return `rgb(${mix(16)} ${mix(8)} ${mix(0)})`;
}

function draw() {
  /** @type {Grid} */
  const grid = data.maps[picker.selectedIndex];
  const side = (canvas.width = canvas.height = grid.names.length);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const bins = Array(40).fill(0);
  grid.cells.forEach((cell, at) => {
    pen.fillStyle = typeof cell === "number" ? colour(cell / grid.top) : cell === "unmeasured" ? "#ddd" : "#000";
    pen.fillRect(at % side, Math.floor(at / side), 1, 1);
    if (typeof cell === "number") bins[Math.min(39, Math.floor((40 * cell) / grid.top))]++;
  });
  byId("histogram").replaceChildren();
  for (const count of bins) add("histogram", "div", "").style.height = `${(100 * count) / Math.max(...bins)}%`;
  byId("range").textContent = `From 0 to ${formatRate(grid.top)}`;
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const [row, column] = [offsetY, offsetX].map((offset) => Math.floor((side * offset) / canvas.clientWidth));
    const cell = grid.cells[row * side + column];
    byId("readout").textContent =
      `${grid.names[row]} to ${grid.names[column]}: ${typeof cell === "number" ? formatRate(cell) : cell}`;
  };
}

byId("verdict").textContent = data.headline;
for (const { summary, evidence, action } of data.diagnosis.findings)
  add("findings", "li", `${summary}. ${evidence} ${action}`);
for (const note of data.diagnosis.notes) add("notes", "li", note.text);
for (const grid of data.maps) add("map", "option", grid.title);
for (const [name, value] of Object.entries(data.settings)) {
  add("settings", "dt", name);
  add("settings", "dd", String(value));
}
picker.onchange = draw;
if (data.maps.length) draw();
