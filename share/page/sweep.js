// Bandwidth and latency over the sizes and windows of the sweep in view.
import { curveChart } from "./chart.js";
import { data, mainSummary, sweepOf } from "./data.js";
import { card, fill, html, remark } from "./dom.js";
import { formatCount, formatLoad, formatRate, formatSeconds, formatSize, formatValue } from "./format.js";
import { setView, view, watch } from "./view.js";

/** @typedef {import("./data.js").Sweep} Sweep */

/** @param {Sweep} sweep */
const sweepsSizes = ({ maps }) => new Set(maps.map((map) => data.maps[map].size)).size > 1;

/**
 * Over sizes, a curve a window; with one size, a curve over windows.
 * @param {Sweep} sweep @param {(map: number) => number | undefined} valueOf @param {import("./data.js").Measure} measure
 */
function sweepCurves(sweep, valueOf, measure) {
  const overSizes = sweepsSizes(sweep);
  const windows = overSizes ? [...new Set(sweep.maps.map((map) => data.maps[map].window))] : [0];
  return windows.map((window) => ({
    name: `window ${window}`,
    points: sweep.maps.flatMap((map) => {
      const y = valueOf(map);
      if (y === undefined || (overSizes && data.maps[map].window !== window)) return [];
      return [
        {
          x: overSizes ? data.maps[map].size : data.maps[map].window,
          y,
          title: `${formatLoad(map)}: ${formatValue(measure, y)}`,
          ringed: measure === "bandwidth" && map === sweep.plateau,
          current: map === view.map,
          click: () => setView({ map }),
        },
      ];
    }),
  }));
}

/** @param {Sweep} sweep */
function sweepCharts(sweep) {
  const formatX = sweepsSizes(sweep) ? formatSize : (/** @type {number} */ window) => `× ${formatCount(window)}`;
  /** @param {import("./data.js").Measure} measure */
  const median = (measure) => (/** @type {number} */ map) => mainSummary(map, measure)?.median ?? undefined;
  /** @param {number} map */
  const secondsAMessage = (map) => data.maps[map].size / (median("bandwidth")(map) || NaN) || undefined;
  return [
    curveChart("Median bandwidth", sweepCurves(sweep, median("bandwidth"), "bandwidth"), formatX, formatRate),
    curveChart("Median time a message", sweepCurves(sweep, secondsAMessage, "latency"), formatX, formatSeconds, true),
    curveChart("Median latency", sweepCurves(sweep, median("latency"), "latency"), formatX, formatSeconds),
  ];
}

export function sweepSection() {
  if (data.sweeps.every(({ maps }) => maps.length < 2)) return undefined;
  const body = html("div");
  watch(["map"], () => {
    const sweep = sweepOf[view.map];
    if (sweep.maps.length < 2) return void fill(body, remark(`${sweep.title} has one size and window.`));
    fill(
      body,
      html("p", { id: "plateau" }, sweep.verdict),
      html("div", { class: "charts" }, sweepCharts(sweep)),
      remark(
        "The ring marks the smallest size and window within 5% of the best. Click a point, or move the slider above the heatmap, to see its map.",
      ),
    );
  });
  return card("sweep", "Sweep", body);
}
