// The banner: is it healthy, what was measured, and the figures of the map in view.
import { data, mainSummary, sweepOf, wideSweeps } from "./data.js";
import { byId, fill, html, svg } from "./dom.js";
import { counted, formatCount, formatMoment, formatSeconds, formatValue, mapTitle } from "./format.js";
import { view, watch } from "./view.js";

/** @type {Record<string, {tone: string, sign: string}>} */
const VERDICTS = {
  healthy: { tone: "good", sign: "M12 20.5l5.5 5.5L28 14.5" },
  faults: { tone: "bad", sign: "M20 11v11M20 28.5v.1" },
  incomplete: { tone: "warn", sign: "M12 20h.1M20 20h.1M28 20h.1" },
};

function describeScope() {
  const layers = [...new Set(data.sweeps.map(({ layer }) => layer))];
  const rails = Math.max(
    0,
    ...layers.map((name) => wideSweeps.filter(({ layer, isRail }) => isRail && layer === name).length),
  );
  const switches = data.fabric?.switches ?? [];
  const adapters = switches.reduce((sum, { adapters }) => sum + adapters.length, 0);
  return [
    data.hosts.length ? counted(data.hosts.length, "host") : adapters && counted(adapters, "adapter port"),
    rails > 1 && counted(rails, "rail"),
    switches.length && counted(switches.length, "switch", "switches"),
    layers.join(", ") || "nothing was measured",
    formatMoment(data.started),
    data.seconds && `took ${formatSeconds(data.seconds)}`,
    data.baseline && `compared with ${formatMoment(data.baseline.started) || "an earlier run"}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {number} map */
function keyFigures(map) {
  const rates = mainSummary(map, "bandwidth");
  const paths = data.maps[map].fields.bandwidth.paths;
  const [values, failures] = [paths.map((path) => path?.values), paths.map((path) => path?.failures)].map(
    ([network = 0, inside = 0]) => network + inside,
  );
  const members = sweepOf[map].members.length;
  const share = (values + failures) / (members * (members - 1));
  /** @param {import("./data.js").Measure} measure @param {number | null | undefined} value */
  const text = (measure, value) => typeof value === "number" && formatValue(measure, value);
  return [
    ["Median", text("bandwidth", rates?.median)],
    ["Slowest pair", text("bandwidth", rates?.worst?.[0][2])],
    ["Median change", text("change", mainSummary(map, "change")?.median)],
    ["Latency", text("latency", mainSummary(map, "latency")?.median)],
    [share < 1 ? `Pairs, ${Math.floor(1000 * share) / 10}% of all` : "Pairs", formatCount(values + failures)],
    ["Failed", failures > 0 && formatCount(failures)],
  ];
}

export function showVerdict() {
  const { tone, sign } = VERDICTS[data.diagnosis.verdict];
  const doubtful = tone === "good" && data.diagnosis.notes.some(({ warns }) => warns);
  const figures = html("div", { class: "figures" });
  document.title = `${data.headline} · fabricmap`;
  fill(
    byId("verdict"),
    svg(
      "svg",
      { viewBox: "0 0 40 40", class: `sign ${doubtful ? "warn" : tone}`, "aria-hidden": "true" },
      svg("circle", { cx: 20, cy: 20, r: 20 }),
      svg("path", { d: sign }),
    ),
    html("div", { class: "words" }, html("h1", {}, data.headline), html("p", {}, describeScope())),
    figures,
  );
  if (!data.maps.length) return;
  watch(["map"], () =>
    fill(
      figures,
      keyFigures(view.map).map(
        ([name, value]) => value && html("div", { title: mapTitle(view.map) }, html("b", {}, value), name),
      ),
    ),
  );
}
