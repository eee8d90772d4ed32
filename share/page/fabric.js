// The switches by level, the cables between them and the hosts below them, with the faulty ones marked.
import { findings, toneOf } from "./blame.js";
import { data } from "./data.js";
import { card, decorate, fill, html, remark, reveal, svg } from "./dom.js";
import { counted, naturalOrder } from "./format.js";
import { fitsSearch, selectFinding, view, watch } from "./view.js";

/**
 * @typedef {import("./data.js").Fabric} Fabric
 * @typedef {{x: number, y: number, width: number, height: number}} Place The middle of a switch's box, and its size.
 */

const DRAWING = { leastWidth: 640, margin: 12, box: 22, tallestBox: 130, rise: 100, letter: 6.4, dot: 8 };
const MOST_LINES = 2000;

/** Each level is spread over the width, by name. @param {Fabric} fabric @param {number} room */
function layOut({ switches }, room) {
  const levels = [...new Set(switches.map(({ level }) => level))].sort((a, b) => b - a);
  const rows = levels.map((level) =>
    [...switches.keys()]
      .filter((at) => switches[at].level === level)
      .sort((a, b) => naturalOrder(switches[a].name, switches[b].name)),
  );
  const width = Math.max(room, DRAWING.leastWidth);
  /** @type {Place[]} */
  const places = [];
  let top = DRAWING.margin + DRAWING.box / 2;
  for (const row of rows) {
    const pitch = (width - 2 * DRAWING.margin) / row.length;
    const needed = 12 + DRAWING.letter * row.reduce((most, at) => Math.max(most, switches[at].name.length), 0);
    const across = Math.min(pitch * 0.86, Math.max(needed, 120));
    // Names that do not fit across their boxes stand upright.
    const height = needed > across && across >= 12 && across < 90 ? Math.min(needed, DRAWING.tallestBox) : DRAWING.box;
    row.forEach(
      (at, order) =>
        (places[at] = { x: DRAWING.margin + (order + 0.5) * pitch, y: top + height / 2, width: across, height }),
    );
    top += height + DRAWING.rise;
  }
  return { places, width };
}

/**
 * A finding beyond those that the page lists is marked, but leads nowhere.
 * @param {SVGElement} shape @param {number} index @param {string} name
 */
function markFaulty(shape, index, name) {
  const finding = findings.at(index);
  const click = () => {
    selectFinding(index);
    reveal("top");
  };
  shape.classList.add("faulty", toneOf(finding));
  shape.classList.toggle("chosen", view.finding === index + 1);
  return fill(
    decorate(shape, { click: finding && click }),
    svg("title", {}, finding ? `${index + 1}. ${finding.summary}` : name),
  );
}

/** @param {Place} lower @param {Place} upper */
function cablePath(lower, upper) {
  const top = lower.y - lower.height / 2;
  if (lower.y === upper.y)
    return `M${lower.x} ${top}Q${(lower.x + upper.x) / 2} ${top - 2 * DRAWING.box} ${upper.x} ${top}`;
  return `M${lower.x} ${top}L${upper.x} ${upper.y + upper.height / 2}`;
}

/** @param {import("./data.js").Switch} node @param {Place} place */
function switchBox({ name, finding }, { x, y, width, height }) {
  const box = svg(
    "rect",
    { x: x - width / 2, y: y - height / 2, width, height, rx: Math.min(4, width / 4), class: "switch" },
    svg("title", {}, name),
  );
  const upright = height > DRAWING.box;
  const letters = Math.floor(((upright ? height : width) - 4) / DRAWING.letter);
  const label = name.length <= letters ? name : letters >= 3 && `…${name.slice(1 - letters)}`;
  const transform = `translate(${x} ${y}) rotate(${upright ? -90 : 0})`;
  return [
    finding >= 0 ? markFaulty(box, finding, name) : box,
    label && svg("text", { transform, class: "label centred" }, label),
  ];
}

/**
 * A dot a host, in rows under its switch; the marked ones come last, on top.
 * @param {import("./data.js").Switch} node @param {Place} place
 */
function adapterDots({ name: leaf, adapters }, { x, y, width, height }) {
  const pitch = Math.min(DRAWING.dot, width + 1);
  const across = Math.ceil(adapters.length / Math.ceil(adapters.length / Math.max(1, Math.floor(width / pitch))));
  return adapters.map(([name, port, finding], at) => ({
    cx: x + ((at % across) - (across - 1) / 2) * pitch,
    cy: y + height / 2 + DRAWING.dot + Math.floor(at / across) * pitch,
    r: pitch * 0.34,
    title: `${name}, on ${leaf}${port ? ` port ${port}` : ""}`,
    found: view.find.trim() !== "" && fitsSearch(name),
    finding,
  }));
}

/** Thousands of dots are one path, without a title each. @param {ReturnType<typeof adapterDots>} dots */
function drawDots(dots) {
  const isPlain = (/** @type {typeof dots[0]} */ dot) => dots.length > 2000 && dot.finding < 0;
  const bulk = [false, true].map((found) =>
    svg("path", {
      class: found ? "host found" : "host",
      d: dots
        .filter((dot) => isPlain(dot) && dot.found === found)
        .map(({ cx, cy, r }) => `M${cx - r} ${cy - r}h${2 * r}v${2 * r}h${-2 * r}z`)
        .join(""),
    }),
  );
  const single = dots
    .filter((dot) => !isPlain(dot))
    .sort((a, b) => a.finding - b.finding)
    .map(({ cx, cy, r, title, found, finding }) => {
      const dot = svg(
        "circle",
        { cx, cy, r: finding >= 0 ? 4.5 : r, class: found ? "host found" : "host" },
        svg("title", {}, title),
      );
      return finding >= 0 ? markFaulty(dot, finding, title) : dot;
    });
  return [...bulk, ...single];
}

/** @param {Fabric} fabric @param {number} room */
function drawFabric(fabric, room) {
  const { places, width } = layOut(fabric, room);
  const dots = fabric.switches.flatMap((node, at) => adapterDots(node, places[at]));
  const bottom = [...dots.map(({ cy }) => cy), ...places.map(({ y, height }) => y + height / 2)].reduce((a, b) =>
    Math.max(a, b),
  );
  /** @param {number[]} ends */
  const path = ([lower, upper]) => cablePath(places[lower], places[upper]);
  // Steps of the golden ratio sample evenly, whatever the cabling's period.
  const lines = fabric.bundles.filter((_, at) => (at * 0.6180339887) % 1 < MOST_LINES / fabric.bundles.length);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${bottom + DRAWING.margin}`,
      style: `min-width: ${width}px`,
      role: "img",
      "aria-label": "Switches and cables",
    },
    svg("path", { d: lines.map(path).join(""), class: "cable", opacity: Math.min(0.6, 7 / Math.sqrt(lines.length)) }),
    fabric.faulty.map((ends) => markFaulty(svg("path", { d: path(ends), class: "cable" }), ends[2], "A faulty cable")),
    fabric.switches.flatMap((node, at) => switchBox(node, places[at])),
    drawDots(dots),
  );
}

export function fabricSection() {
  const { fabric } = data;
  if (!fabric?.switches.length) return undefined;
  const drawing = html("div", { class: "scroll" });
  watch(["finding", "find"], () => fill(drawing, drawFabric(fabric, Math.min(innerWidth, 1400) - 120)));
  const lines = fabric.implied
    ? "A line says what is under what, and stands for any number of cables."
    : `${counted(fabric.cables, "cable")} between them; those that join the same two share a line.`;
  return card(
    "fabric",
    "Switches and cables",
    drawing,
    remark(
      `${counted(fabric.switches.length, "switch", "switches")}. ${lines} A dot is a host's port. Faulty parts are red: click one for its finding.`,
    ),
    fabric.bundles.length > MOST_LINES && remark("Not every healthy cable is drawn."),
  );
}
