// Axes, and the curves over message sizes that sweeps and collectives share.
import { html, svg } from "./dom.js";

/**
 * @typedef {{low: number, high: number, ticks: number[], format: (value: number) => string, log?: boolean}} Axis
 * @typedef {{x: number, y: number, title: string, ringed?: boolean, current?: boolean, click?: () => void}} Point
 * @typedef {{name: string, points: Point[]}} Curve
 */

const CHART = { width: 440, left: 66, right: 28, top: 10, bottom: 24 };
const CURVE_COLOURS = 8;

/** Round ticks from 0. @param {number} high @param {Axis["format"]} format @returns {Axis} */
export function linearAxis(high, format) {
  const power = 10 ** Math.floor(Math.log10((high || 1) / 2));
  const step = power * (high / power >= 10 ? 5 : high / power >= 5 ? 2 : 1);
  const ticks = Array.from({ length: Math.floor(high / step) + 1 }, (_, tick) => tick * step);
  return { low: 0, high: high || 1, ticks, format };
}

/** @param {number[]} values @param {Axis["format"]} format @returns {Axis} */
function doublingAxis(values, format) {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const ticks = distinct.filter((_, at) => at % Math.ceil(distinct.length / 6) === 0);
  return { low: distinct[0], high: distinct[distinct.length - 1], ticks, format, log: true };
}

/** Whole powers of ten. @param {number[]} values @param {Axis["format"]} format @returns {Axis} */
function decadeAxis(values, format) {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const last = Math.ceil(Math.log10(Math.max(...values)));
  const ticks = Array.from({ length: last - first + 1 }, (_, tick) => 10 ** (first + tick));
  return { low: 10 ** first, high: 10 ** last, ticks, format, log: true };
}

/** An empty chart, and where values fall in it. @param {string} title @param {Axis} across @param {Axis} up */
export function chartFrame(title, across, up, height = 210) {
  /** @param {Axis} axis @param {number} value */
  const fraction = ({ low, high, log }, value) =>
    low === high ? 0.5 : log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  /** @param {number} value */
  const x = (value) => CHART.left + fraction(across, value) * (CHART.width - CHART.left - CHART.right);
  /** @param {number} value */
  const y = (value) => height - CHART.bottom - fraction(up, value) * (height - CHART.top - CHART.bottom);
  const element = svg(
    "svg",
    { viewBox: `0 0 ${CHART.width} ${height}`, class: "chart", role: "img", "aria-label": title },
    up.ticks.flatMap((tick) => [
      svg("path", { d: `M${CHART.left} ${y(tick)}H${CHART.width - CHART.right}`, class: "grid" }),
      svg("text", { x: CHART.left - 7, y: y(tick), class: "label row" }, up.format(tick)),
    ]),
    across.ticks.map((tick) => svg("text", { x: x(tick), y: height - 9, class: "label centred" }, across.format(tick))),
  );
  return { element, x, y };
}

/** @param {string} title @param {Curve[]} curves @param {Axis["format"]} formatX @param {Axis["format"]} formatY */
export function curveChart(title, curves, formatX, formatY, log = false) {
  const all = curves.flatMap(({ points }) => points);
  if (!all.length) return undefined;
  const across = doublingAxis(
    all.map((point) => point.x),
    formatX,
  );
  const heights = all.map((point) => point.y);
  const up = log ? decadeAxis(heights, formatY) : linearAxis(1.05 * Math.max(...heights), formatY);
  const { element, x, y } = chartFrame(title, across, up);
  /** @param {number} index */
  const colour = (index) => `color: var(--curve-${index % CURVE_COLOURS})`;
  curves.forEach(({ points }, index) =>
    element.append(
      svg(
        "g",
        { style: colour(index) },
        svg("polyline", { points: points.map((point) => `${x(point.x)},${y(point.y)}`).join(" "), class: "curve" }),
        points.flatMap((point) => {
          const centre = { cx: x(point.x), cy: y(point.y) };
          return [
            point.ringed && svg("circle", { ...centre, r: 8, class: "ring" }),
            svg(
              "circle",
              { ...centre, r: point.current ? 4.5 : 2.5, class: "point", click: point.click },
              svg("title", {}, point.title),
            ),
          ];
        }),
      ),
    ),
  );
  const keys = curves.map(({ name }, index) =>
    html("span", {}, html("i", { class: "stroke", style: colour(index) }), name),
  );
  return html(
    "figure",
    {},
    html("figcaption", {}, title),
    element,
    curves.length > 1 && html("p", { class: "keys" }, keys),
  );
}
