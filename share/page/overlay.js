// What lies over and around a heatmap's cells: labels, switch boundaries, frames and the marks of failed pairs.
import { ANY, blamesEndpoints, findings, marksIn, toneOf } from "./blame.js";
import { colourOf, cssColour, scalesOf } from "./colours.js";
import { CODES, data, endpointAt, sweepOf, switchName } from "./data.js";
import { svg } from "./dom.js";
import { columnOf } from "./raster.js";
import { fitsSearch, view } from "./view.js";

/**
 * @typedef {import("./data.js").Measure} Measure
 * @typedef {import("./raster.js").Frame} Frame
 * @typedef {{map: number, frame: Frame, size: number, unit: number}} Plot `unit` is the pixels of one member.
 */

const LABEL = { pitch: 14, letter: 6.6, gap: 6 };
const LEAST_FRAME = 9;
const MOST_FRAMES = 8;

/** @param {number} map @param {Frame} frame @param {number} size @returns {Plot} */
export const plotOf = (map, frame, size) => ({ map, frame, size, unit: size / (frame.side * frame.step) });

/** Hosts' names are enough where each host has one endpoint in the map. @param {number} map */
function labelsOf(map) {
  const endpoints = sweepOf[map].members.map((endpoint) => data.endpoints[endpoint]);
  const alone = new Set(endpoints.map(({ host }) => host)).size === endpoints.length;
  return endpoints.map(({ name, host }) => (alone ? data.hosts[host].name : name));
}

/** The pixels to leave for labels, of `width`. @param {number} map @param {number} width */
export function gutterFor(map, width) {
  const longest = labelsOf(map).reduce((most, label) => Math.max(most, label.length), 3);
  return Math.round(Math.min(longest * LABEL.letter + LABEL.gap + 2, width / 5));
}

/** The members that fit the search. @param {number} map */
export const searchHits = (map) =>
  [...sweepOf[map].members.keys()].filter((member) => view.find.trim() && fitsSearch(endpointAt(map, member).name));

/** The members that findings blame as senders, or as receivers. @param {number} map @param {boolean} receivers */
const blamedIn = (map, receivers) =>
  new Set(
    findings.filter(blamesEndpoints).flatMap((finding) =>
      marksIn(finding, map)
        .filter((mark) => finding.kind === "pair" || mark.includes(ANY))
        .map((mark) => mark[Number(receivers)]),
    ),
  );

/**
 * Where not all labels fit, those that were searched for or are at fault come first.
 * @param {Plot} plot @param {boolean} above @param {number} gutter
 */
function axisLabels({ map, frame, unit }, above, gutter) {
  const distances = above && frame.shift;
  const labels = labelsOf(map);
  const hits = new Set(searchHits(map));
  const blamed = blamedIn(map, above);
  const letters = Math.floor((gutter - LABEL.gap) / LABEL.letter);
  const candidates = Array.from({ length: frame.span }, (_, offset) => {
    const position = offset + (above ? frame.x : frame.y);
    const member = frame.arrangement.members[position];
    const tone = hits.has(member) ? "found" : blamed.has(member) ? "bad" : "";
    const name = labels[member].length > letters ? `…${labels[member].slice(1 - letters)}` : labels[member];
    return { at: (offset + 0.5) * unit, text: distances ? `+${position}` : name, tone: distances ? "" : tone };
  });
  /** @type {typeof candidates} */
  const chosen = [];
  for (const tone of ["found", "bad", ""]) {
    for (const label of candidates)
      if (label.tone === tone && chosen.every(({ at }) => Math.abs(at - label.at) >= LABEL.pitch)) chosen.push(label);
  }
  return chosen.map(({ at, text, tone }) => {
    const transform = above ? `translate(${at} ${-LABEL.gap}) rotate(-90)` : `translate(${-LABEL.gap} ${at})`;
    return svg("text", { transform, class: `label ${above ? "column" : "row"} ${tone}` }, text);
  });
}

/** Lines across the plot. @param {Plot} plot @param {number[]} rows @param {number[]} columns @param {string} kind */
function rules({ size, unit }, rows, columns, kind) {
  const lines = [...rows.map((at) => `M0 ${at * unit}h${size}`), ...columns.map((at) => `M${at * unit} 0v${size}`)];
  return svg("path", { d: lines.join(""), class: kind });
}

/** @param {Plot} plot */
function cellBorders(plot) {
  const all = plot.unit >= 12 ? [...Array(plot.frame.span + 1).keys()] : [];
  return rules(plot, all, all, "cell-borders");
}

/** Left out where they would be so close as to hide the cells. @param {Plot} plot */
function switchBorders(plot) {
  const { members } = plot.frame.arrangement;
  /** @param {number} position */
  const leaf = (position) => switchName(endpointAt(plot.map, members[position]));
  /** @param {number} first */
  const borders = (first) => {
    const found = [...Array(plot.frame.span).keys()].filter((at) => at && leaf(first + at) !== leaf(first + at - 1));
    return found.length < Math.min(plot.size / 12, plot.frame.span * 0.6) ? found : [];
  };
  return rules(plot, borders(plot.frame.y), plot.frame.shift ? [] : borders(plot.frame.x), "switch-borders");
}

/** A cross for no answer and a plus for wrong data. @param {Plot} plot @param {Float32Array} values */
function failureMarks({ frame, size }, values) {
  const cell = size / frame.side;
  const arm = cell / 4;
  let d = "";
  for (let at = 0; cell >= 8 && at < values.length; at++) {
    if (!(values[at] < CODES.recovered)) continue;
    const [x, y] = [((at % frame.side) + 0.5) * cell, (Math.floor(at / frame.side) + 0.5) * cell];
    d +=
      values[at] === CODES.corrupt
        ? `M${x - arm} ${y}H${x + arm}M${x} ${y - arm}V${y + arm}`
        : `M${x - arm} ${y - arm}L${x + arm} ${y + arm}M${x - arm} ${y + arm}L${x + arm} ${y - arm}`;
  }
  return svg("path", { d, class: "failures" });
}

/**
 * A frame around a pair, a row, a column or all, if in sight.
 * @param {Plot} plot @param {[number, number]} mark @param {string} tone
 */
export function frameAround({ frame, unit, size }, [from, to], tone) {
  /** @param {number} offset */
  const extent = (offset) => {
    const length = Math.max(unit + 2, LEAST_FRAME);
    return offset >= 0 && offset < frame.span ? [(offset + 0.5) * unit - length / 2, length] : undefined;
  };
  const rows = from === ANY ? [0, size] : extent(frame.arrangement.positions[from] - frame.y);
  const slanted = frame.shift && from === ANY;
  const columns = to === ANY ? [0, size] : slanted ? undefined : extent(columnOf(frame, from, to) - frame.x);
  if (!rows || !columns) return undefined;
  return svg("rect", { x: columns[0], width: columns[1], y: rows[0], height: rows[1], rx: 2, class: `frame ${tone}` });
}

/**
 * The lone bad pairs, where cells are so small that they would be missed, unless a finding is lit.
 * @param {Plot} plot @param {Measure} measure
 */
function outliersOf({ map, unit }, measure) {
  const paths = unit < LEAST_FRAME / 2 && !view.finding ? (data.maps[map].fields[measure]?.paths ?? []) : [];
  return paths.flatMap((summary, path) =>
    (summary?.worst ?? []).slice(0, summary?.outliers).map(([from, to, value]) => ({ from, to, value, path })),
  );
}

/** @param {Plot} plot @param {Measure} measure */
export const enlargedOutliers = (plot, measure) =>
  outliersOf(plot, measure)
    .reverse()
    .map(({ from, to, value, path }) => {
      const mark = frameAround(plot, [from, to], "outlier");
      mark?.style.setProperty("fill", cssColour(colourOf(measure, path, scalesOf(plot.map, measure)[path], value)));
      return mark;
    });

/** The enlarged pair at those fractions of the plot, if any. @param {Plot} plot @param {number[]} place */
export function outlierNear(plot, [across, down]) {
  const { frame, unit, size } = plot;
  /** @param {number} offset @param {number} fraction */
  const near = (offset, fraction) => Math.abs((offset + 0.5) * unit - fraction * size) <= LEAST_FRAME / 2;
  const found = outliersOf(plot, view.measure).find(
    ({ from, to }) =>
      near(frame.arrangement.positions[from] - frame.y, down) && near(columnOf(frame, from, to) - frame.x, across),
  );
  return found && [found.from, found.to];
}

/** A finding of many pairs has no frames, which would hide it; choosing it lights them up. @param {Plot} plot */
export function findingFrames(plot) {
  return findings.flatMap((finding, index) => {
    const marks = view.finding && view.finding !== index + 1 ? [] : marksIn(finding, plot.map);
    return marks.length > MOST_FRAMES ? [] : marks.map((mark) => frameAround(plot, mark, toneOf(finding)));
  });
}

/** @param {Plot} plot */
function searchFrames(plot) {
  const hits = searchHits(plot.map);
  if (hits.length > MOST_FRAMES) return [];
  return hits.flatMap((hit) => [frameAround(plot, [hit, ANY], "found"), frameAround(plot, [ANY, hit], "found")]);
}

/** With the plot's top left corner at 0, 0. @param {Plot} plot @param {Float32Array} values @param {number} gutter */
export const overlayFor = (plot, values, gutter) => [
  cellBorders(plot),
  switchBorders(plot),
  failureMarks(plot, values),
  ...enlargedOutliers(plot, view.measure),
  ...findingFrames(plot),
  ...searchFrames(plot),
  ...axisLabels(plot, false, gutter),
  ...axisLabels(plot, true, gutter),
];
