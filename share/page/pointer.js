// Pointing at a heatmap: the values of a pair, and zooming and panning by mouse, finger and keyboard.
import { data, endpointAt, sweepOf, switchName } from "./data.js";
import { decorate, definitions, html } from "./dom.js";
import { blockAt, exactValue, loadField } from "./field.js";
import { MEASURE_TITLES, formatValue } from "./format.js";
import { setView, view } from "./view.js";

/** @typedef {import("./data.js").Measure} Measure */

const EXACT_DIGITS = 5;

const spanInSight = () => view.span || sweepOf[view.map].members.length;

/** Keeps the point at those fractions of the plot where it is. @param {number} factor */
export function zoom(factor, across = 0.5, down = 0.5) {
  const old = spanInSight();
  const span = Math.max(2, factor > 1 ? Math.floor(old / factor) : Math.ceil(old / factor));
  setView({ span, x: view.x + across * (old - span), y: view.y + down * (old - span) });
}

/** Every measure that the page holds of a pair. @param {number} from @param {number} to */
export function describePair(from, to) {
  const ends = [from, to].map((member) => endpointAt(view.map, member));
  if (from === to) return [html("b", {}, ends[0].name), switchName(ends[0]) && html("p", {}, switchName(ends[0]))];
  const measures = /** @type {Measure[]} */ (Object.keys(MEASURE_TITLES)).filter(
    (name) => name in data.maps[view.map].fields,
  );
  /** @type {[string, string][]} */
  const rows = measures.map((measure) => {
    const field = loadField(view.map, measure);
    const value = exactValue(field, from, to);
    if (value !== undefined && (value >= 0 || measure === view.measure))
      return [MEASURE_TITLES[measure], formatValue(measure, value, EXACT_DIGITS)];
    const bound = measure === view.measure && formatValue(measure, field.values[blockAt(field, from, to)]);
    return [MEASURE_TITLES[measure], bound ? `not in this page; the worst of its block: ${bound}` : ""];
  });
  return [
    html("b", {}, `${ends[0].name} → ${ends[1].name}`),
    ends.every(switchName) && html("p", {}, ends.map(switchName).join(" → ")),
    definitions(rows),
  ];
}

/**
 * @param {HTMLElement} surface Covers the cells exactly.
 * @param {(place: [across: number, down: number] | undefined) => void} point Gets fractions of the plot.
 */
export function listenToPointer(surface, point) {
  /** @type {{place: number[], x: number, y: number} | undefined} */
  let grip;
  /** @param {MouseEvent} event @returns {[number, number]} */
  const placeOf = ({ clientX, clientY }) => {
    const box = surface.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  };
  decorate(surface, {
    pointerdown: (/** @type {PointerEvent} */ event) => {
      grip = { place: placeOf(event), x: view.x, y: view.y };
      surface.setPointerCapture(event.pointerId);
      point(placeOf(event));
    },
    pointermove: (/** @type {PointerEvent} */ event) => {
      const [across, down] = placeOf(event);
      if (!grip || !view.span) return point([across, down]);
      setView({ x: grip.x + (grip.place[0] - across) * view.span, y: grip.y + (grip.place[1] - down) * view.span });
    },
    lostpointercapture: () => (grip = undefined),
    pointerleave: (/** @type {PointerEvent} */ event) => event.pointerType === "mouse" && point(undefined),
    dblclick: (/** @type {MouseEvent} */ event) => zoom(event.shiftKey ? 0.5 : 2, ...placeOf(event)),
    // A plain wheel keeps scrolling the page. A pinch on a touchpad arrives with the Control key.
    wheel: (/** @type {WheelEvent} */ event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(event.deltaY < 0 ? 1.25 : 0.8, ...placeOf(event));
    },
    keydown: (/** @type {KeyboardEvent} */ event) => {
      const stride = Math.ceil(spanInSight() / 8);
      /** @type {Record<string, () => void>} */
      const actions = {
        "+": () => zoom(2),
        "-": () => zoom(0.5),
        ArrowLeft: () => setView({ x: view.x - stride }),
        ArrowRight: () => setView({ x: view.x + stride }),
        ArrowUp: () => setView({ y: view.y - stride }),
        ArrowDown: () => setView({ y: view.y + stride }),
      };
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    },
  });
}
